/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The helper opens each file at once, so that a rebuild cannot take it away. It
 * copies the files later, so that a short recording does not sample the
 * copying.
 */
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libimage/image/debugfile.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"

#include "cache.h"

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

/* ESTALE if the file was overwritten. */
static int
copy(int fd, const void *context)
{
	const struct cache_entry *entry = context;
	struct pmclog_bytes bytes = { .fd = entry->fd,
		.size = entry->blob.bytes.size };
	int error = io_copy(bytes, fd) ? 0 : errno;

	return (blob_is_unchanged(&entry->blob, entry->fd) ? error : ESTALE);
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
	if (!cache_make_directory(directory->path)) {
		give_up(directory, strerror(errno));
		return;
	}
	if (!cache_is_private(directory->path)) {
		give_up(directory,
		    "it must be a directory that only you can write to");
		return;
	}
	cache_evict_down_to(directory->path,
	    directory->limit - entry->blob.bytes.size);
	if ((error = cache_store(directory->path, entry->name, copy, entry)) !=
		0 &&
	    error != ESTALE)
		give_up(directory, strerror(error));
}

/*
 * Evicts what is past the limit, which may be lower than the last recorder's.
 */
static void
cache_dir_finish(const struct cache_dir *directory)
{
	if (cache_is_private(directory->path))
		cache_evict_down_to(directory->path, directory->limit);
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
	if (cache_refresh(helper->directory.path, entry.name,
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
	if (cache_refresh(helper->directory.path, name, 1) ||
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
