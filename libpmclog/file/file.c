/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens and closes a log, and answers questions about it. */
#include <sys/stat.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/input/codec.h"
#include "libpmclog/input/spool.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/io.h"

#include "file.h"

static struct pmclog_error
system_error(enum pmclog_fault fault, int errnum)
{
	return ((struct pmclog_error){ .fault = fault, .errnum = errnum });
}

static bool
is_compressed_at(int fd, uint64_t offset)
{
	uint8_t start[CODEC_MAGIC_MAX];
	ssize_t got = io_read_at(fd, start, sizeof(start), offset);

	return (got > 0 && codec_of(start, got) != NULL);
}

/* Whether what looked like damage is a compressed log after a plain one. */
static bool
hides_compressed_log(const struct pmclog_file *file)
{
	for (size_t i = 0; i < file->flaw_count && file->base == 0; i++)
		if (file->flaws[i].fault == PMCLOG_FAULT_DAMAGE &&
		    is_compressed_at(file->fd, file->flaws[i].offset))
			return (true);
	return (false);
}

/* Gives the file a descriptor of its own, on plain bytes. */
static struct pmclog_error
attach(struct pmclog_file *file, int fd, bool in_place)
{
	struct pmclog_error error = no_error();
	struct stat status;

	if (in_place)
		file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	else if ((file->fd = spool(fd, file->threads, file->watcher, &error)) <
	    0)
		return (error);
	if (file->fd < 0 || fstat(file->fd, &status) != 0)
		return (system_error(PMCLOG_FAULT_OPEN, errno));
	file->size = status.st_size;
	if (is_error(error) && !file_add_flaw(file, error))
		return (system_error(PMCLOG_FAULT_MEMORY, 0));
	return (system_error(PMCLOG_FAULT_NONE, 0));
}

/* If the file is an archive, narrows it to the log inside. */
static struct pmclog_error
enter_archive(struct pmclog_file *file)
{
	struct pmclog_error error = no_error();
	uint8_t start[ARCHIVE_WINDOW];
	ssize_t got = io_read_at(file->fd, start, sizeof(start), 0);
	const struct pmclog_bytes *log;

	if (got <= 0 || !is_archive(start, got))
		return (error);
	error = members_read(&file->members, pmclog_file_bytes(file));
	if (is_error(error))
		return (error);
	log = members_find(&file->members, ARCHIVE_LOG);
	file->base = log->offset;
	file->size = log->size;
	if (file->flaw_count > 0 || file->members.is_damaged) {
		file->flaw_count = 0; /* that of the compression is this one */
		if (!file_add_flaw(file, system_error(PMCLOG_FAULT_MEMBER, 0)))
			error.fault = PMCLOG_FAULT_MEMORY;
	}
	return (error);
}

static struct pmclog_error
recount_samples(struct pmclog_file *file)
{
	struct pmclog_reader *reader = pmclog_reader_new(file);
	struct pmclog_error error = no_error();
	const struct pmclog_record *record;

	if (reader == NULL)
		return (system_error(PMCLOG_FAULT_MEMORY, 0));
	while ((record = pmclog_reader_next(reader)) != NULL)
		if (pmclog_is_sample(record))
			counters_recount(&file->counters, record->counter);
	if (pmclog_reader_error(reader) != NULL)
		error = *pmclog_reader_error(reader);
	pmclog_reader_free(reader);
	return (error);
}

static struct pmclog_error
index_log(struct pmclog_file *file)
{
	struct pmclog_error error = file_scan(file);

	if (is_error(error))
		return (error);
	if (!file_finish(file) || !file_apply_manifest(file))
		return (memory_error());
	return (file->counters.needs_recount ? recount_samples(file) : error);
}

static struct pmclog_file *
close_on_error(struct pmclog_file *file, struct pmclog_error error,
    struct pmclog_error *out)
{
	if (!is_error(error))
		return (result_or_error(file, error, out));
	pmclog_file_close(file);
	return (result_or_error(NULL, error, out));
}

static struct pmclog_file *
open_file(int fd, bool in_place, unsigned threads,
    struct pmclog_watcher watcher, struct pmclog_error *out)
{
	struct pmclog_file *file = calloc(1, sizeof(*file));
	struct pmclog_error error;
	struct stat status;

	if (file == NULL)
		return (result_or_error(NULL, memory_error(), out));
	file->fd = -1;
	file->owner = fstat(fd, &status) == 0 ? status.st_uid : geteuid();
	file->watcher = watcher;
	file->threads = threads;
	if (!is_error(error = attach(file, fd, in_place)) &&
	    !is_error(error = enter_archive(file)))
		error = index_log(file);
	return (close_on_error(file, error, out));
}

struct pmclog_file *
pmclog_file_fdopen_with(int fd, unsigned threads, struct pmclog_watcher watcher,
    struct pmclog_error *error)
{
	struct stat status = { 0 };
	struct pmclog_file *file;

	if (fstat(fd, &status) != 0 || S_ISDIR(status.st_mode))
		return (result_or_error(NULL,
		    system_error(PMCLOG_FAULT_OPEN,
			S_ISDIR(status.st_mode) ? EISDIR : errno),
		    error));
	if (S_ISREG(status.st_mode) && lseek(fd, 0, SEEK_CUR) == 0 &&
	    !is_compressed_at(fd, 0)) {
		file = open_file(fd, true, threads, watcher, error);
		if (file == NULL || !hides_compressed_log(file))
			return (file);
		pmclog_file_close(file);
	}
	return (open_file(fd, false, threads, watcher, error));
}

struct pmclog_file *
pmclog_file_fdopen(int fd, struct pmclog_error *error)
{
	return (pmclog_file_fdopen_with(fd, 1, (struct pmclog_watcher){ 0 },
	    error));
}

struct pmclog_file *
pmclog_file_open(const char *path, struct pmclog_error *out)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
	struct pmclog_error error = system_error(PMCLOG_FAULT_OPEN, errno);
	struct pmclog_file *file = NULL;

	if (fd >= 0) {
		file = pmclog_file_fdopen(fd, &error);
		close(fd);
	}
	return (result_or_error(file, error, out));
}

struct pmclog_file *
pmclog_file_memopen(const void *bytes, size_t size, struct pmclog_error *error)
{
	struct pmclog_file *file;

	if (size > 0 &&
	    (codec_of(bytes, size) != NULL || is_archive(bytes, size)))
		return (result_or_error(NULL,
		    (struct pmclog_error){ .fault = PMCLOG_FAULT_NOT_A_LOG,
			.detail =
			    "compressed or an archive; open it as a file" },
		    error));
	if ((file = calloc(1, sizeof(*file))) == NULL)
		return (result_or_error(NULL, memory_error(), error));
	file->fd = -1;
	file->memory = size > 0 ? bytes : "";
	file->size = size;
	file->owner = geteuid();
	return (close_on_error(file, index_log(file), error));
}

uid_t
pmclog_file_owner(const struct pmclog_file *file)
{
	return (file->owner);
}

void
pmclog_file_close(struct pmclog_file *file)
{
	if (file == NULL)
		return;
	if (file->fd >= 0)
		close(file->fd);
	for (size_t i = 0; i < file->history_count; i++)
		free(file->history[i].bytes);
	for (size_t i = 0; i < file->part_count; i++)
		part_release(&file->parts[i]);
	members_release(&file->members);
	counters_release(&file->counters);
	free(file->header.bytes);
	free(file->history);
	free(file->blocks);
	free(file->flaws);
	free(file->parts);
	free(file);
}

struct pmclog_error
file_read_again(const struct pmclog_file *file, void *buffer, size_t size,
    uint64_t offset)
{
	if (file->memory != NULL)
		memcpy(buffer, file->memory + offset, size);
	else if (!io_read_part(pmclog_file_bytes(file), buffer, size, offset))
		return (io_error(offset));
	return (system_error(PMCLOG_FAULT_NONE, 0));
}

const struct pmclog_part *
pmclog_file_part(const struct pmclog_file *file, size_t index)
{
	return (index < file->part_count ? &file->parts[index] : NULL);
}

const struct pmclog_event *
pmclog_file_event(const struct pmclog_file *file, size_t index)
{
	return (events_at(&file->counters.events, index));
}

const struct pmclog_counter *
pmclog_file_counter(const struct pmclog_file *file, size_t index)
{
	return (counters_at(&file->counters, index));
}

const struct pmclog_error *
pmclog_file_flaw(const struct pmclog_file *file, size_t index)
{
	return (index < file->flaw_count ? &file->flaws[index] : NULL);
}

size_t
pmclog_file_parts(const struct pmclog_file *file)
{
	return (file->part_count);
}

size_t
pmclog_file_blocks(const struct pmclog_file *file)
{
	return (file->block_count);
}

size_t
pmclog_file_events(const struct pmclog_file *file)
{
	return (file->counters.events.count);
}

size_t
pmclog_file_counters(const struct pmclog_file *file)
{
	return (file->counters.allocation_count);
}

struct pmclog_bytes
pmclog_file_bytes(const struct pmclog_file *file)
{
	return ((struct pmclog_bytes){ .fd = file->fd,
	    .offset = file->base,
	    .size = file->size });
}

const char *
pmclog_file_packed_name(const struct pmclog_file *file)
{
	return (file->members.log_name);
}

const char *const *
pmclog_file_manifest(const struct pmclog_file *file, size_t line)
{
	return (manifest_line(&file->members.manifest, line));
}

const struct pmclog_bytes *
pmclog_file_member(const struct pmclog_file *file, const char *name)
{
	return (members_find(&file->members, name));
}
