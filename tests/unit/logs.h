/* Logs in memory, for unit tests to build, spoil and open. */
#pragma once

#include <stdio.h>
#include <unistd.h>

#include "pmclog.h"
#include "unit.h"

#define AMD64 ((struct pmclog_format){ 10, 8, false })
#define SKYLAKE 0x98

/* clang-format off */
#define RECORD(kind, ...) \
	(&(struct pmclog_record){ .type = PMCLOG_TYPE_##kind, __VA_ARGS__ })
#define CHAIN(...) \
	.pcs = (const uint64_t[]){ __VA_ARGS__ }, \
	.depth = nitems(((const uint64_t[]){ __VA_ARGS__ }))
/* clang-format on */

struct log {
	struct pmclog_format format;
	size_t size;
	uint8_t bytes[4 << 20];
};

/* Returns the record's offset. */
static inline size_t
add(struct log *log, const struct pmclog_record *record)
{
	size_t length = pmclog_encode(log->format, record,
	    log->bytes + log->size, sizeof(log->bytes) - log->size);

	assert_true(length > 0);
	log->size += length;
	return (log->size - length);
}

/* There is one log at a time. */
static inline struct log *
empty_log(struct pmclog_format format)
{
	static struct log log;

	log.format = format;
	log.size = 0;
	return (&log);
}

static inline struct log *
start_log(void)
{
	struct log *log = empty_log(AMD64);

	add(log, RECORD(INITIALIZE, .cputype = SKYLAKE));
	return (log);
}

/* A nameless file that holds these bytes. */
static inline int
file_with(const void *bytes, size_t size)
{
	FILE *file = SOME(tmpfile());
	int fd = dup(fileno(file));

	fclose(file);
	assert_int_equal(pwrite(fd, bytes, size, 0), size);
	return (fd);
}

static inline struct pmclog_file *
try_log(const struct log *log, struct pmclog_error *error)
{
	int fd = file_with(log->bytes, log->size);
	struct pmclog_file *file = pmclog_file_fdopen(fd, error);

	close(fd);
	return (file);
}

static inline struct pmclog_file *
open_log(const struct log *log)
{
	struct pmclog_error error;

	return (SOME(try_log(log, &error)));
}

static inline const struct pmclog_record *
next(struct pmclog_reader *reader)
{
	return (SOME(pmclog_reader_next(reader)));
}

/* Reads on until the reader stops, which must be for an error. */
static inline enum pmclog_fault
fault_at_end(struct pmclog_reader *reader)
{
	while (pmclog_reader_next(reader) != NULL)
		continue;
	return (SOME(pmclog_reader_error(reader))->fault);
}
