/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The helper opens each file at once, so that a rebuild cannot take it away. It
 * copies the files later, so that a short recording does not sample the
 * copying.
 */
#include <sys/wait.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <regex.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libimage/image/debugfile.h"
#include "libimage/sysroot/filecache.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"

#include "cache.h"

#define CACHE_NAME_SIZE (BUILD_ID_MAX + sizeof(".debug"))

/* Start one with its path and its limit. */
struct cache_dir {
	char *path;
	uint64_t limit;	 /* in bytes */
	bool has_failed; /* the user has been warned, and no more is stored */
};

/* An open file that is to be stored. */
struct cache_entry {
	char name[CACHE_NAME_SIZE];
	int fd;
	struct blob blob; /* as it was when opened; has no name */
};

/* A file's time of access is when it was last sampled. */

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

/*
 * Marks the file `name` as just sampled. Returns false if the cache lacks it,
 * or has it in fewer than `size` bytes, as when that copy was stripped.
 */
static bool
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

/* Returns 0 or an errno value. A file that was overwritten is left out. */
static int
copy(const struct cache_dir *directory, const struct cache_entry *entry)
{
	struct full_path partial = path_of(directory, PARTIAL_NAME);
	struct full_path whole = path_of(directory, entry->name);
	struct pmclog_bytes bytes = { .fd = entry->fd,
		.size = entry->blob.bytes.size };
	int fd = mkstemp(partial.text), error = 0;
	bool is_same;

	if (fd < 0)
		return (errno);
	if (!io_pass(bytes, write_piece, &fd))
		error = errno;
	if (close(fd) != 0 && error == 0)
		error = errno;
	is_same = blob_is_unchanged(&entry->blob, entry->fd);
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

/*
 * Makes room for `entry` and copies it, unless it has changed or is too large.
 */
static void
cache_dir_store(struct cache_dir *directory, const struct cache_entry *entry)
{
	int error;

	if (directory->has_failed || entry->blob.bytes.size > directory->limit)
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
	evict_down_to(directory, directory->limit - entry->blob.bytes.size);
	if ((error = copy(directory, entry)) != 0)
		give_up(directory, strerror(error));
}

/*
 * Evicts what is past the limit, which may be lower than the last recorder's.
 */
static void
cache_dir_finish(const struct cache_dir *directory)
{
	if (cache_is_private(directory->path))
		evict_down_to(directory, directory->limit);
}

/*
 * Files are copied when this many are open, or one has been for this many
 * seconds.
 */
#define OPEN_FILES_MAX 200
#define OPEN_SECONDS_MAX 30

/* Two paths at which the file may be follow it, each with a NUL. */
struct cache_request {
	struct file_stamp stamp;
	char build_id[BUILD_ID_MAX + 1];
	uint32_t paths_size;
};

struct helper {
	struct cache_dir directory;
	struct cache_entry open_files[OPEN_FILES_MAX];
	size_t count;
	double deadline;
};

static void
copy_open_files(struct helper *helper)
{
	for (size_t i = 0; i < helper->count; i++) {
		cache_dir_store(&helper->directory, &helper->open_files[i]);
		close(helper->open_files[i].fd);
	}
	helper->count = 0;
}

static void
open_file(struct helper *helper, const struct blob *blob, const char *key,
    const char *suffix)
{
	struct cache_entry entry = { .blob = *blob };
	struct pmclog_bytes bytes;

	snprintf(entry.name, sizeof(entry.name), "%s%s", key, suffix);
	if (cache_dir_refresh(&helper->directory, entry.name,
		blob->bytes.size) ||
	    blob_open(blob, &bytes) != 0)
		return;
	entry.fd = bytes.fd;
	entry.blob.name = NULL;
	if (helper->count == 0)
		helper->deadline = host_seconds() + OPEN_SECONDS_MAX;
	helper->open_files[helper->count++] = entry;
	if (helper->count == OPEN_FILES_MAX)
		copy_open_files(helper);
}

/*
 * A set remembers its files, and a path may be rebuilt, so each gets a new one.
 */
static void
open_debug_file(struct helper *helper, const char *path, const char *key)
{
	char name[CACHE_NAME_SIZE];
	struct pmcimage_set *images;
	struct pmcimage *image;
	struct elf_file file;

	snprintf(name, sizeof(name), "%s.debug", key);
	if (cache_dir_refresh(&helper->directory, name, 1) ||
	    (images = pmcimage_set_new()) == NULL)
		return;
	if ((image = pmcimage_open(images, path)) != NULL &&
	    image_is_found(image)) {
		if (elf_file_open(&file, &image->blob) == 0 &&
		    debug_file_find(image, &file) && image->debug.name != NULL)
			open_file(helper, &image->debug, key, ".debug");
		elf_file_close(&file);
	}
	pmcimage_set_free(images);
}

static bool
is_requested(const struct cache_request *request, const struct blob *blob)
{
	struct elf_layout layout;
	bool has_id;

	if (request->build_id[0] == '\0')
		return (file_stamp_matches(&request->stamp, blob));
	if (elf_read_layout(blob, &layout) != 0)
		return (false);
	has_id = strcmp(layout.build_id, request->build_id) == 0;
	elf_layout_release(&layout);
	return (has_id);
}

static bool
try_path(struct helper *helper, const struct cache_request *request, char *path)
{
	struct cache_key key = cache_key_of(request->build_id, &request->stamp);
	struct blob blob = { .name = path };

	if (blob_stat(&blob) != 0 || !is_requested(request, &blob))
		return (false);
	open_file(helper, &blob, key.text, "");
	open_debug_file(helper, path, key.text);
	return (true);
}

static bool
read_all(int fd, void *buffer, size_t size)
{
	for (ssize_t got; size > 0; size -= got, buffer = (char *)buffer + got)
		if ((got = io_read(fd, buffer, size)) <= 0)
			return (false);
	return (true);
}

/* Returns false once the recorder has ended. */
static bool
serve(struct helper *helper, int requests)
{
	struct pollfd wait = { .fd = requests, .events = POLLIN };
	struct cache_request request;
	char *paths = NULL;
	bool ok;

	if (helper->count > 0 &&
	    poll(&wait, 1, host_milliseconds_until(helper->deadline)) == 0)
		copy_open_files(helper);
	ok = read_all(requests, &request, sizeof(request)) &&
	    (paths = malloc(request.paths_size)) != NULL &&
	    read_all(requests, paths, request.paths_size);
	if (ok && !try_path(helper, &request, paths))
		try_path(helper, &request, paths + strlen(paths) + 1);
	free(paths);
	return (ok);
}

/* The signals that end a recording often go to its whole process group. */
__attribute__((noreturn)) static void
run_helper(int requests, uint64_t limit, const struct caller *caller)
{
	static const int ignored[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM,
		SIGUSR1, SIGUSR2, SIGPIPE };
	struct helper helper = { .directory.limit = limit };

	for (size_t i = 0; i < nitems(ignored); i++)
		signal(ignored[i], SIG_IGN);
	dup2(requests, STDIN_FILENO);
	dup2(requests,
	    STDOUT_FILENO); /* a reader of the log waits for its end */
	if (caller_become(caller) != 0 || !elf_start() ||
	    (helper.directory.path = cache_directory()) == NULL ||
	    helper.directory.path[0] == '\0')
		_exit(0);
	while (serve(&helper, requests))
		continue;
	copy_open_files(&helper);
	cache_dir_finish(&helper.directory);
	_exit(0);
}

int
cache_start(struct cache *cache, uint64_t limit, const struct caller *caller)
{
	int ends[2], error;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return (fail(EX_OSERR, "cannot make a pipe: %s",
		    strerror(errno)));
	if ((pid = fork()) == 0) {
		close(ends[1]);
		run_helper(ends[0], limit, caller);
	}
	error = errno;
	close(ends[0]);
	if (pid < 0) {
		close(ends[1]);
		return (fail(EX_OSERR, "cannot fork: %s", strerror(error)));
	}
	*cache = (struct cache){ .helper = pid, .requests = ends[1] };
	return (EX_OK);
}

/* If the helper has no cache to fill, it has exited, and the write fails. */
static void
cache_add(struct cache *cache, struct binary *binary)
{
	struct outbuf out = { .fd = cache->requests };
	struct cache_request request;

	if (binary->was_sampled)
		return;
	binary->was_sampled = true;
	if (cache->helper == 0 || binary->source == NULL)
		return;
	memset(&request, 0, sizeof(request));
	request.stamp = binary->stamp;
	memcpy(request.build_id, binary->build_id, sizeof(request.build_id));
	request.paths_size = strlen(binary->path) + strlen(binary->source) + 2;
	outbuf_put(&out, (const char *)&request, sizeof(request));
	outbuf_put(&out, binary->path, strlen(binary->path) + 1);
	outbuf_put(&out, binary->source, strlen(binary->source) + 1);
	outbuf_flush(&out);
	free(out.bytes);
}

void
cache_add_chain(struct cache *cache, const struct regions *regions,
    const pmclog_word *pcs, size_t depth)
{
	const struct region *region = NULL;

	for (size_t i = 0; i < depth; i++) {
		if (region != NULL && pcs[i] >= region->start &&
		    pcs[i] < region->end)
			continue;
		if ((region = regions_find(regions, pcs[i])) != NULL &&
		    region->binary != NULL)
			cache_add(cache, region->binary);
	}
}

void
cache_finish(struct cache *cache)
{
	if (cache->helper == 0)
		return;
	close(cache->requests);
	waitpid(cache->helper, NULL, 0);
	cache->helper = 0;
}
