/* Opens a log for its user, and gathers records for it. */
#include <sys/utsname.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/command/output.h"
#include "tools/command/packer.h"

#include "log_writer.h"

#define CPUTYPE_GENERIC 0x400

/* A log shows where code lies, which is a secret of the machine's. */
#define MODE 0600
#define FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)

bool
scribe_takes_output(const char *path)
{
	struct stat log, standard;

	return (is_standard_output(path) ||
	    (stat(path, &log) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
		!S_ISCHR(log.st_mode) && log.st_dev == standard.st_dev &&
		log.st_ino == standard.st_ino));
}

int
scribe_check(const char *path)
{
	int status = output_spare_terminal(path, 'O');

	if (status != EX_OK)
		return (status);
	if (packer_stem(path) < strlen(path))
		return (fail_usage(
		    "%s: cannot compress a log while recording; use -O - and "
		    "pipe it into a compressor",
		    path));
	return (output_check(path, OUTPUT_LOG));
}

/*
 * sudo may have been used to reach a directory, so root makes a new file where
 * the caller cannot. But it follows no link, and writes to no one else's file.
 */
static int
open_as_root(struct scribe *scribe, const struct caller *caller)
{
	int fd = open(scribe->path, FLAGS | O_CREAT | O_EXCL, MODE);
	struct stat old;
	bool ok;

	if ((scribe->is_new = fd >= 0))
		ok = fchown(fd, caller->uid, caller->gid) == 0;
	else
		ok = (fd = open(scribe->path,
			  FLAGS | O_NOFOLLOW | O_NONBLOCK)) >= 0 &&
		    fstat(fd, &old) == 0 && S_ISREG(old.st_mode) &&
		    old.st_uid == caller->uid;
	if (ok)
		return (fd);
	if (fd >= 0)
		close(fd);
	if (scribe->is_new)
		unlink(scribe->path);
	errno = EACCES;
	return (-1);
}

static int
open_file(struct scribe *scribe, const struct caller *caller)
{
	int fd = caller_open(caller, scribe->path, FLAGS | O_CREAT | O_EXCL,
	    MODE);

	scribe->is_new = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = caller_open(caller, scribe->path, FLAGS | O_CREAT, MODE);
	if (fd < 0 && errno == EACCES && caller->is_other)
		fd = open_as_root(scribe, caller);
	return (fd);
}

/* Only its owner or root can make a file private. */
static bool
is_another_users(int fd, const struct caller *caller)
{
	struct stat status;

	return (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) &&
	    status.st_uid != caller->uid && caller->uid != 0);
}

int
scribe_open(struct scribe *scribe, const char *path,
    const struct caller *caller)
{
	*scribe = (struct scribe){ .path = path,
		.name = is_standard_output(path) ? "standard output" : path,
		.held = { .fd = TEXT_IN_MEMORY },
		.file = { .fd = STDOUT_FILENO },
		.format = SCRIBE_FORMAT,
		.caller = *caller };
	if (scribe_takes_output(path)) {
		scribe->path = NULL;
		return (EX_OK);
	}
	if ((scribe->file.fd = open_file(scribe, caller)) < 0)
		return (fail(EX_CANTCREAT, "%s: cannot create%s: %s", path,
		    caller->is_other ? " for the user who called sudo" : "",
		    strerror(errno)));
	if (scribe->is_new || !is_another_users(scribe->file.fd, caller))
		return (EX_OK);
	close(scribe->file.fd);
	return (fail(EX_CANTCREAT,
	    "%s: belongs to another user, so a log written to it would "
	    "not be private",
	    path));
}

/*
 * Someone may have opened the old file while it was readable, so a new one
 * takes its name. Returns false if the old one cannot be removed.
 */
static bool
renew_file(struct scribe *scribe, bool keeps_old)
{
	char *path = realpath(scribe->path, NULL), old[PATH_MAX + 8];
	bool is_removed;

	if (path == NULL)
		return (false);
	snprintf(old, sizeof(old), "%s.old", path);
	is_removed = caller_move(&scribe->caller, path,
			 keeps_old ? old : NULL) == 0;
	if (is_removed) {
		int fd = caller_open(&scribe->caller, path,
		    FLAGS | O_CREAT | O_EXCL, MODE);

		if (fd < 0) {
			text_fail(&scribe->file, errno);
		} else {
			close(scribe->file.fd);
			scribe->file.fd = fd;
		}
	}
	free(path);
	return (is_removed);
}

void
scribe_begin(struct scribe *scribe, bool keeps_old)
{
	int fd = scribe->file.fd;
	struct stat old;
	bool is_own;

	if (scribe->is_new || fstat(fd, &old) != 0 || !S_ISREG(old.st_mode))
		return;
	is_own = old.st_uid == scribe->caller.uid;
	if (scribe->path != NULL &&
	    (keeps_old || !is_own ||
		(old.st_mode & (S_IRWXG | S_IRWXO)) != 0) &&
	    renew_file(scribe, keeps_old))
		return;
	fchmod(fd, MODE); /* some file systems have no modes */
	if (scribe->path != NULL &&
	    ((!is_own && fchown(fd, scribe->caller.uid, (gid_t)-1) != 0) ||
		ftruncate(fd, 0) != 0))
		text_fail(&scribe->file, errno);
}

void
scribe_put(struct scribe *scribe, const struct pmclog_record *record)
{
	char *at = text_reserve(&scribe->held, PMCLOG_RECORD_MAX);
	size_t length;

	if (at == NULL)
		return;
	if ((length = pmclog_encode(scribe->format, record, at,
		 PMCLOG_RECORD_MAX)) == 0)
		text_fail(&scribe->held, EINVAL);
	text_extend(&scribe->held, at + length);
}

void
scribe_note(struct scribe *scribe, uint64_t time, const struct note *note)
{
	char text[PMCLOG_NOTE_MAX];
	struct pmclog_record record;

	if (!note_to_record(note, &record, text))
		return;
	record.time = time;
	scribe_put(scribe, &record);
}

void
scribe_drops(struct scribe *scribe, uint64_t time, uint32_t pmcid, uint32_t cpu,
    uint64_t count)
{
	for (uint32_t part; (part = LEAST(count, UINT32_MAX)) > 0;
	     count -= part)
		SCRIBE(scribe, DROPNOTIFY, time, .pmcid = pmcid, .cpu = cpu,
		    .dropped = part);
}

void
scribe_start(struct scribe *scribe, uint64_t time)
{
	struct note system = { .kind = NOTE_SYSTEM };
	struct utsname names = { .sysname = "" };
	struct timespec date;

	clock_gettime(CLOCK_REALTIME, &date);
	SCRIBE(scribe, INITIALIZE, time, .cputype = CPUTYPE_GENERIC,
	    .tsc_freq = NANOSECONDS, .sec = date.tv_sec, .nsec = date.tv_nsec);
	uname(&names);
	snprintf(system.word, sizeof(system.word), "%.64s", names.sysname);
	snprintf(system.architecture, sizeof(system.architecture), "%.64s",
	    host_architecture(names.machine));
	system.text = names.release;
	scribe_note(scribe, time, &system);
}

bool
scribe_flush(struct scribe *scribe)
{
	return (text_move(&scribe->file, &scribe->held));
}

int
scribe_close(struct scribe *scribe, bool has_begun)
{
	struct text *file = &scribe->file;

	if (has_begun)
		scribe_flush(scribe);
	else if (scribe->is_new)
		unlink(scribe->path);
	if (close(file->fd) != 0)
		text_fail(file, errno);
	free(scribe->held.bytes);
	return (output_report(scribe->name, file->error));
}
