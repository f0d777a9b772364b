/* SPDX-License-Identifier: BSD-2-Clause */
/* A file's time of access is when it was last used. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <regex.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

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

struct cache_path
cache_path_of(const char *directory, const char *name)
{
	struct cache_path path;

	snprintf(path.text, sizeof(path.text), "%s/%s", directory, name);
	return (path);
}

bool
cache_refresh(const char *directory, const char *name, uint64_t size)
{
	struct cache_path path = cache_path_of(directory, name);
	const struct timespec times[] = { { .tv_nsec = UTIME_NOW },
		{ .tv_nsec = UTIME_OMIT } };
	struct stat status;

	return (cache_is_private(directory) && stat(path.text, &status) == 0 &&
	    (uint64_t)status.st_size >= size &&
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

void
cache_evict_down_to(const char *directory, uint64_t bytes)
{
	struct stored_files files = { .all = NULL };
	DIR *listing = opendir(directory);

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
 * After su(1), HOME may be another user's, who could not remove a
 * directory of root's, so that is EPERM.
 */
bool
cache_make_directory(const char *path)
{
	char *parent;
	struct stat status;
	bool ok;

	if (stat(path, &status) == 0)
		return (true);
	if (errno != ENOENT || (parent = path_directory(path)) == NULL)
		return (false);
	ok = parent[0] == '\0' || strcmp(parent, path) == 0 ||
	    cache_make_directory(parent);
	if (ok && stat(parent, &status) == 0 && geteuid() == 0 &&
	    status.st_uid != 0) {
		errno = EPERM;
		ok = false;
	}
	free(parent);
	return (ok && (mkdir(path, 0700) == 0 || errno == EEXIST));
}

int
cache_store(const char *directory, const char *name,
    int (*fill)(int fd, const void *context), const void *context)
{
	struct cache_path partial = cache_path_of(directory, PARTIAL_NAME);
	struct cache_path whole = cache_path_of(directory, name);
	int fd = mkostemp(partial.text, O_CLOEXEC), error;

	if (fd < 0)
		return (errno);
	error = fill(fd, context);
	if (close(fd) != 0 && error == 0)
		error = errno;
	if (error == 0 && rename(partial.text, whole.text) != 0)
		error = errno;
	if (error != 0)
		unlink(partial.text);
	return (error);
}
