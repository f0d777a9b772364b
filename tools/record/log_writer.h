/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A log that grows in place. It keeps the first error, so callers check when
 * they flush.
 */
#pragma once

#include <errno.h>

#include "compat/host.h"
#include "libpmclog/wire/note.h"
#include "pmclog.h"
#include "tools/formats/outbuf.h"
#include "tools/record/files/caller.h"

/* pmcstat refuses a log with a path of this length. */
#define LOG_WRITER_PATH_MAX 1024

/* So that the kernel's word size need not be known, it is always 64 bits. */
#define LOG_WRITER_FORMAT                   \
	((struct pmclog_format){ .abi = 10, \
	    .word_size = 8,                 \
	    .big_endian = !HOST_IS_LITTLE_ENDIAN })

struct log_writer {
	const char *path, *name;
	struct outbuf held, file;
	struct pmclog_format format;
	bool is_new; /* the file was made for it */
	struct caller caller;
};

/*
 * Fails if `path` cannot be a log. This and the next return sysexits(3)
 * statuses.
 */
int log_writer_check(const char *path);

/*
 * An old file keeps its bytes and its mode until log_writer_begin(), which
 * makes the log private, and with `keeps_old` renames the old file to end in
 * .old. Close `writer` only after a success.
 */
int log_writer_open(struct log_writer *writer, const char *path,
    const struct caller *caller);
void log_writer_begin(struct log_writer *writer, bool keeps_old);

/* Starts a log of ABI 10 with stamps in nanoseconds, and notes this system. */
void log_writer_start(struct log_writer *writer, uint64_t time);

void log_writer_put(struct log_writer *writer,
    const struct pmclog_record *record);

#define LOG_WRITE(writer, type, time, ...) \
	log_writer_put(writer,             \
	    &(struct pmclog_record){ PMCLOG_TYPE_##type, time, __VA_ARGS__ })

/* Puts the bytes of `record`, which a reader gave in the log's format. */
static inline void
log_writer_copy(struct log_writer *writer, const struct pmclog_record *record)
{
	outbuf_put(&writer->held, record->bytes, record->length);
}

/* One that is too long is left out. */
void log_writer_note(struct log_writer *writer, uint64_t time,
    const struct pmclog_note *note);

/* Logs that this many samples were lost, if any. */
void log_writer_drops(struct log_writer *writer, uint64_t time, uint32_t pmcid,
    uint32_t cpu, uint64_t count);

/* Records out of memory unless `ok`. Returns `ok`. */
static inline bool
log_writer_has_memory(struct log_writer *writer, bool ok)
{
	if (!ok)
		outbuf_fail(&writer->held, ENOMEM);
	return (ok);
}

/* Writes out whole records. Returns false if anything has failed so far. */
bool log_writer_flush(struct log_writer *writer);

/* Unless `has_begun`, it leaves no trace. Returns a sysexits(3) status. */
int log_writer_close(struct log_writer *writer, bool has_begun);

/* Whether a log at this path would mix with a command's standard output. */
bool log_writer_takes_output(const char *path);

/*
 * FreeBSD's class and block of numbers for the events that a log names itself.
 */
#define CLASS_SOFT 0xf
#define FIRST_SOFT_EVENT 0x20000

/* The others have perf's type in their second byte, which is never so high. */
#define FIRST_HEAP_EVENT (FIRST_SOFT_EVENT + 0xf00)

#define ANY_CPU 0xfff

static inline uint32_t
system_pmcid(uint32_t row, uint32_t cpu)
{
	return (cpu << 20 | PMCLOG_MODE_SYSTEM_SAMPLING << 16 |
	    CLASS_SOFT << 8 | row);
}

static inline uint32_t
process_pmcid(uint32_t row)
{
	return ((uint32_t)ANY_CPU << 20 | PMCLOG_MODE_PROCESS_SAMPLING << 16 |
	    CLASS_SOFT << 8 | row);
}
