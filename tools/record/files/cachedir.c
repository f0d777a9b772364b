/* A file's time of access is when it was last sampled. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"

#include "cachedir.h"

/* Only such files are evicted, since the user may have named any directory. */
#define OWN_NAMES "^([0-9a-f]{8,}(-[0-9]+)?(\\.debug)?|pmckit-partial\\..{6})$"
#define PARTIAL_NAME "pmckit-partial.XXXXXX"

struct stored_file {
	char name[CACHE_NAME_SIZE];
	struct stat status;
};

struct stored_files {
	struct stored_file *all;
	size_t count;
	uint64_t bytes;
};

/* One more than a path may have, so that a cut one is still too long. */
struct full_path {
	char text[PATH_MAX + 1];
};

static struct full_path
path_of(const struct cache_dir *directory, const char *name)
{
	struct full_path path;

	snprintf(path.text, sizeof(path.text), "%s/%s", directory->path, name);
	return (path);
}

bool
cache_dir_refresh(const struct cache_dir *directory, const char *name,
    uint64_t size)
{
	struct full_path path = path_of(directory, name);
	const struct timespec times[] = { { .tv_nsec = UTIME_NOW },
		{ .tv_nsec = UTIME_OMIT } };
	struct stat status;

	return (cache_is_private(directory->path) &&
	    stat(path.text, &status) == 0 && (uint64_t)status.st_size >= size &&
	    utimensat(AT_FDCWD, path.text, times, 0) == 0);
}

static void
list_files(struct stored_files *files, DIR *listing)
{
	const struct dirent *item;
	regex_t own;

	if (regcomp(&own, OWN_NAMES, REG_EXTENDED | REG_NOSUB) != 0)
		return;
	while ((item = readdir(listing)) != NULL) {
		struct stored_file file;

		if (strlen(item->d_name) >= sizeof(file.name) ||
		    regexec(&own, item->d_name, 0, NULL, 0) != 0 ||
		    fstatat(dirfd(listing), item->d_name, &file.status,
			AT_SYMLINK_NOFOLLOW) != 0 ||
		    !S_ISREG(file.status.st_mode))
			continue;
		memcpy(file.name, item->d_name, strlen(item->d_name) + 1);
		if (ARRAY_ADD(files->all, files->count, &file))
			files->bytes += file.status.st_size;
	}
	regfree(&own);
}

static int
oldest_first(const void *left, const void *right)
{
	struct timespec a = ((const struct stored_file *)left)->status.st_atim;
	struct timespec b = ((const struct stored_file *)right)->status.st_atim;

	return (a.tv_sec != b.tv_sec ? COMPARE(a.tv_sec, b.tv_sec) :
				       COMPARE(a.tv_nsec, b.tv_nsec));
}

static void
evict_down_to(const struct cache_dir *directory, uint64_t bytes)
{
	struct stored_files files = { .all = NULL };
	DIR *listing = opendir(directory->path);

	if (listing == NULL)
		return;
	list_files(&files, listing);
	if (files.count > 0)
		qsort(files.all, files.count, sizeof(*files.all), oldest_first);
	for (size_t i = 0; i < files.count && files.bytes > bytes; i++)
		if (unlinkat(dirfd(listing), files.all[i].name, 0) == 0)
			files.bytes -= files.all[i].status.st_size;
	free(files.all);
	closedir(listing);
}

/*
 * As mkdir -p. After su(1), HOME may be another user's, who could not remove a
 * directory of root's, so that is EPERM.
 */
static bool
make_directories(const char *path)
{
	char *parent;
	struct stat status;
	bool ok;

	if (stat(path, &status) == 0)
		return (true);
	if (errno != ENOENT || (parent = path_directory(path)) == NULL)
		return (false);
	ok = parent[0] == '\0' || strcmp(parent, path) == 0 ||
	    make_directories(parent);
	if (ok && stat(parent, &status) == 0 && geteuid() == 0 &&
	    status.st_uid != 0) {
		errno = EPERM;
		ok = false;
	}
	free(parent);
	return (ok && (mkdir(path, 0700) == 0 || errno == EEXIST));
}

static bool
write_piece(void *fd, const void *piece, size_t size)
{
	return (io_write_all(*(int *)fd, piece, size) == 0);
}

static bool
is_unchanged(const struct cache_entry *entry)
{
	struct stat status;

	return (fstat(entry->fd, &status) == 0 &&
	    (uint64_t)status.st_size == entry->size &&
	    status.st_mtim.tv_sec == entry->modified.tv_sec &&
	    status.st_mtim.tv_nsec == entry->modified.tv_nsec);
}

/* Returns 0 or an errno value. A file that was overwritten is left out. */
static int
copy(const struct cache_dir *directory, const struct cache_entry *entry)
{
	struct full_path partial = path_of(directory, PARTIAL_NAME);
	struct full_path whole = path_of(directory, entry->name);
	struct pmclog_bytes bytes = { .fd = entry->fd, .size = entry->size };
	int fd = mkstemp(partial.text), error = 0;
	bool is_same;

	if (fd < 0)
		return (errno);
	if (!io_pass(bytes, write_piece, &fd))
		error = errno;
	if (close(fd) != 0 && error == 0)
		error = errno;
	is_same = is_unchanged(entry);
	if (error == 0 && is_same && rename(partial.text, whole.text) != 0)
		error = errno;
	if (error != 0 || !is_same)
		unlink(partial.text);
	return (is_same ? error : 0);
}

static void
give_up(struct cache_dir *directory, const char *cause)
{
	directory->has_failed = true;
	warning("%s: cannot cache the sampled files there: %s; set "
		"PMCKIT_CACHE to another directory, or to an empty string "
		"to disable the cache",
	    directory->path, cause);
}

void
cache_dir_store(struct cache_dir *directory, const struct cache_entry *entry)
{
	int error;

	if (directory->has_failed || entry->size > directory->limit)
		return;
	if (!make_directories(directory->path)) {
		give_up(directory, strerror(errno));
		return;
	}
	if (!cache_is_private(directory->path)) {
		give_up(directory,
		    "it must be a directory that only you can write to");
		return;
	}
	evict_down_to(directory, directory->limit - entry->size);
	if ((error = copy(directory, entry)) != 0)
		give_up(directory, strerror(error));
}

void
cache_dir_finish(const struct cache_dir *directory)
{
	if (cache_is_private(directory->path))
		evict_down_to(directory, directory->limit);
}
