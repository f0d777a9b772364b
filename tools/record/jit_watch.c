/* SPDX-License-Identifier: BSD-2-Clause */
/* A compiler maps its jitdump to make it known. A perf map has a fixed path. */
#include <sys/stat.h>

#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/path.h"

#include "jit_watch.h"
#include "proc.h"

/* The clocks of files and of starts are coarse. */
#define SLACK 0.05

static void
learn_process(struct jit_watch *watch, int32_t pid)
{
	watch->has_owner = process_user(pid, &watch->owner);
	if (asprintf(&watch->map.path, "/tmp/perf-%" PRId32 ".map",
		process_own_pid(pid)) < 0)
		watch->map.path = NULL;
}

void
jit_watch_memory(struct jit_watch *watch, int32_t pid, const char *path)
{
	if (watch->map.path == NULL)
		learn_process(watch, pid);
	if (fnmatch("jit-*.dump", path_name(path), 0) == 0) {
		free(watch->dump.path);
		watch->dump = (struct watched_file){ .path = strdup(path) };
	}
}

static int
open_in(int32_t pid, const char *path)
{
	const int flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW |
	    O_NOCTTY;
	char inside[PATH_MAX + 32];
	int fd;

	snprintf(inside, sizeof(inside), "/proc/%" PRId32 "/root%s", pid, path);
	return ((fd = open(inside, flags)) >= 0 ? fd : open(path, flags));
}

/*
 * Anyone may leave a file in /tmp. A process may have become another user since
 * it was first seen, or have exited before that. Then a map must be the
 * caller's; a dump it has mapped itself.
 */
static bool
has_own_user(const struct jit_watch *watch, const struct watched_file *file,
    int32_t pid, uid_t owner, uid_t caller)
{
	uid_t now;

	if (owner == 0 || (process_user(pid, &now) && owner == now))
		return (true);
	if (watch->has_owner)
		return (owner == watch->owner);
	return (owner == caller || file == &watch->dump);
}

static bool
is_older_than_process(const struct jit_watch *watch, const struct stat *status)
{
	struct timespec date;
	double age;

	clock_gettime(CLOCK_REALTIME, &date);
	age = (double)(date.tv_sec - status->st_mtim.tv_sec) +
	    (double)(date.tv_nsec - status->st_mtim.tv_nsec) / 1e9;
	return (age > host_seconds() - (double)watch->birth / 1e9 + SLACK);
}

/* Fills in a note and the file's status, if the file is to be noted now. */
static bool
look(const struct jit_watch *watch, const struct watched_file *file,
    uid_t caller, struct pmclog_note *note, struct stat *status)
{
	int fd = open_in(note->pid, file->path);
	bool is_sideband;

	if (fd < 0)
		return (false);
	is_sideband = fstat(fd, status) == 0 && S_ISREG(status->st_mode) &&
	    has_own_user(watch, file, note->pid, status->st_uid, caller) &&
	    (file == &watch->dump || !is_older_than_process(watch, status)) &&
	    ((note->count = status->st_size) != file->size ||
		!file->is_noted) &&
	    note_crc_of((struct pmclog_bytes){ .fd = fd,
			    .offset = 0,
			    .size = note->count },
		note->count, &note->crc);
	close(fd);
	return (is_sideband);
}

void
jit_watch_note(struct jit_watch *watch, struct log_writer *writer,
    uint64_t time, int32_t pid, bool is_last)
{
	struct watched_file *files[] = { &watch->dump, &watch->map };

	for (size_t i = 0; i < 2; i++) {
		struct pmclog_note note = { .kind = PMCLOG_NOTE_JIT_FILE,
			.pid = pid,
			.text = files[i]->path };
		struct stat status;

		if (note.text == NULL || (files[i]->is_noted && !is_last) ||
		    !look(watch, files[i], writer->caller.uid, &note, &status))
			continue;
		log_writer_note(writer, time,
		    &(struct pmclog_note){ .kind = PMCLOG_NOTE_JIT_OWNER,
			.pid = pid,
			.count = status.st_uid });
		log_writer_note(writer, time, &note);
		files[i]->is_noted = true;
		files[i]->size = note.count;
	}
}

void
jit_watch_release(struct jit_watch *watch)
{
	free(watch->dump.path);
	free(watch->map.path);
}
