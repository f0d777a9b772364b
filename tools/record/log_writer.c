/* SPDX-License-Identifier: BSD-2-Clause */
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
#include "tools/command/output/output.h"
#include "tools/command/output/packer.h"

#include "log_writer.h"

#define CPUTYPE_GENERIC 0x400

/* A log shows where code lies, which is a secret of the machine's. */
#define MODE 0600
#define FLAGS (O_WRONLY | O_CLOEXEC | O_NOCTTY)

bool
log_writer_takes_output(const char *path)
{
	struct stat log, standard;

	return (is_standard_output(path) ||
	    (stat(path, &log) == 0 && fstat(STDOUT_FILENO, &standard) == 0 &&
		!S_ISCHR(log.st_mode) && log.st_dev == standard.st_dev &&
		log.st_ino == standard.st_ino));
}

int
log_writer_check(const char *path)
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
open_as_root(struct log_writer *writer, const struct caller *caller)
{
	int fd = open(writer->path, FLAGS | O_CREAT | O_EXCL, MODE);
	struct stat old;
	bool ok;

	if ((writer->is_new = fd >= 0))
		ok = fchown(fd, caller->uid, caller->gid) == 0;
	else
		ok = (fd = open(writer->path,
			  FLAGS | O_NOFOLLOW | O_NONBLOCK)) >= 0 &&
		    fstat(fd, &old) == 0 && S_ISREG(old.st_mode) &&
		    old.st_uid == caller->uid;
	if (ok)
		return (fd);
	if (fd >= 0)
		close(fd);
	if (writer->is_new)
		unlink(writer->path);
	errno = EACCES;
	return (-1);
}

static int
open_file(struct log_writer *writer, const struct caller *caller)
{
	int fd = caller_open(caller, writer->path, FLAGS | O_CREAT | O_EXCL,
	    MODE);

	writer->is_new = fd >= 0;
	if (fd < 0 && errno == EEXIST)
		fd = caller_open(caller, writer->path, FLAGS | O_CREAT, MODE);
	if (fd < 0 && errno == EACCES && caller->is_other)
		fd = open_as_root(writer, caller);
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
log_writer_open(struct log_writer *writer, const char *path,
    const struct caller *caller)
{
	*writer = (struct log_writer){ .path = path,
		.name = is_standard_output(path) ? "standard output" : path,
		.held = { .fd = OUTBUF_IN_MEMORY },
		.file = { .fd = STDOUT_FILENO },
		.format = LOG_WRITER_FORMAT,
		.caller = *caller };
	if (log_writer_takes_output(path)) {
		writer->path = NULL;
		return (EX_OK);
	}
	if ((writer->file.fd = open_file(writer, caller)) < 0)
		return (fail(EX_CANTCREAT, "%s: cannot create%s: %s", path,
		    caller->is_other ? " for the user who called sudo" : "",
		    strerror(errno)));
	if (writer->is_new || !is_another_users(writer->file.fd, caller))
		return (EX_OK);
	close(writer->file.fd);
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
renew_file(struct log_writer *writer, bool keeps_old)
{
	char *path = realpath(writer->path, NULL), old[PATH_MAX + 8];
	bool is_removed;

	if (path == NULL)
		return (false);
	snprintf(old, sizeof(old), "%s.old", path);
	is_removed = caller_move(&writer->caller, path,
			 keeps_old ? old : NULL) == 0;
	if (is_removed) {
		int fd = caller_open(&writer->caller, path,
		    FLAGS | O_CREAT | O_EXCL, MODE);

		if (fd < 0) {
			outbuf_fail(&writer->file, errno);
		} else {
			close(writer->file.fd);
			writer->file.fd = fd;
		}
	}
	free(path);
	return (is_removed);
}

void
log_writer_begin(struct log_writer *writer, bool keeps_old)
{
	int fd = writer->file.fd;
	struct stat old;
	bool is_own;

	if (writer->is_new || fstat(fd, &old) != 0 || !S_ISREG(old.st_mode))
		return;
	is_own = old.st_uid == writer->caller.uid;
	if (writer->path != NULL &&
	    (keeps_old || !is_own ||
		(old.st_mode & (S_IRWXG | S_IRWXO)) != 0) &&
	    renew_file(writer, keeps_old))
		return;
	fchmod(fd, MODE); /* some file systems have no modes */
	if (writer->path != NULL &&
	    ((!is_own && fchown(fd, writer->caller.uid, (gid_t)-1) != 0) ||
		ftruncate(fd, 0) != 0))
		outbuf_fail(&writer->file, errno);
}

void
log_writer_put(struct log_writer *writer, const struct pmclog_record *record)
{
	char *at = outbuf_reserve(&writer->held, PMCLOG_RECORD_MAX);
	size_t length;

	if (at == NULL)
		return;
	if ((length = pmclog_encode(writer->format, record, at,
		 PMCLOG_RECORD_MAX)) == 0)
		outbuf_fail(&writer->held, EINVAL);
	outbuf_extend(&writer->held, at + length);
}

void
log_writer_note(struct log_writer *writer, uint64_t time,
    const struct pmclog_note *note)
{
	char text[PMCLOG_NOTE_MAX];
	struct pmclog_record record;

	if (!note_to_record(note, &record, text))
		return;
	record.time = time;
	log_writer_put(writer, &record);
}

void
log_writer_drops(struct log_writer *writer, uint64_t time, uint32_t pmcid,
    uint32_t cpu, uint64_t count)
{
	for (uint32_t part; (part = MIN(count, UINT32_MAX)) > 0; count -= part)
		LOG_WRITE(writer, DROPNOTIFY, time, .pmcid = pmcid, .cpu = cpu,
		    .dropped = part);
}

void
log_writer_start(struct log_writer *writer, uint64_t time)
{
	struct pmclog_note system = { .kind = PMCLOG_NOTE_SYSTEM };
	struct utsname names = { .sysname = "" };
	struct timespec date;

	clock_gettime(CLOCK_REALTIME, &date);
	LOG_WRITE(writer, INITIALIZE, time, .cputype = CPUTYPE_GENERIC,
	    .tsc_freq = NANOSECONDS, .sec = date.tv_sec, .nsec = date.tv_nsec);
	uname(&names);
	snprintf(system.word, sizeof(system.word), "%.64s", names.sysname);
	snprintf(system.architecture, sizeof(system.architecture), "%.64s",
	    host_architecture(names.machine));
	system.text = names.release;
	log_writer_note(writer, time, &system);
}

bool
log_writer_flush(struct log_writer *writer)
{
	return (outbuf_move(&writer->file, &writer->held));
}

int
log_writer_close(struct log_writer *writer, bool has_begun)
{
	struct outbuf *file = &writer->file;

	if (has_begun)
		log_writer_flush(writer);
	else if (writer->is_new)
		unlink(writer->path);
	if (close(file->fd) != 0)
		outbuf_fail(file, errno);
	free(writer->held.bytes);
	return (output_report(writer->name, file->error));
}
