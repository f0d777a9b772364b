/*
 * A log that grows in place. The first
 * failure is kept, so callers check when they flush.
 */
#ifndef RECORD_LOG_WRITER_H
#define RECORD_LOG_WRITER_H

#include <errno.h>

#include "compat/host.h"
#include "libpmclog/wire/note.h"
#include "tools/formats/outbuf.h"

#include "tools/record/files/caller.h"

/* pmcstat refuses a log with a path of this length. */
#define SCRIBE_PATH_MAX 1024

/* So that the kernel's word size need not be known, it is always 64 bits. */
#define SCRIBE_FORMAT                       \
	((struct pmclog_format){ .abi = 10, \
	    .word_size = 8,                 \
	    .big_endian = !HOST_IS_LITTLE_ENDIAN })

struct scribe {
	const char *path, *name;
	struct text held, file;
	struct pmclog_format format;
	bool is_new; /* the file was made for it */
	struct caller caller;
};

/* Fails if this can be no log. It and the next return exit statuses. */
int scribe_check(const char *path);

/*
 * An old file keeps its bytes and its mode until scribe_begin(), which makes
 * the log private, and with `keeps_old` renames the old file to end in .old.
 * Close what has opened.
 */
int scribe_open(struct scribe *, const char *path, const struct caller *);
void scribe_begin(struct scribe *, bool keeps_old);

/* Starts a log of ABI 10 with stamps in nanoseconds, and notes this system. */
void scribe_start(struct scribe *, uint64_t time);

void scribe_put(struct scribe *, const struct pmclog_record *);

#define SCRIBE(scribe, type, time, ...) \
	scribe_put(scribe,              \
	    &(struct pmclog_record){ PMCLOG_TYPE_##type, time, __VA_ARGS__ })

/* Puts the bytes of `record`, which a reader gave in the log's format. */
static inline void
scribe_copy(struct scribe *scribe, const struct pmclog_record *record)
{
	text_put(&scribe->held, record->bytes, record->length);
}

/* One that is too long is left out. */
void scribe_note(struct scribe *, uint64_t time, const struct note *);

/* Logs that so many samples were lost, if any. */
void scribe_drops(struct scribe *, uint64_t time, uint32_t pmcid, uint32_t cpu,
    uint64_t count);

/* For callers, if ok is false: memory has run out. Returns ok. */
static inline bool
scribe_has_memory(struct scribe *scribe, bool ok)
{
	if (!ok)
		text_fail(&scribe->held, ENOMEM);
	return (ok);
}

/* Writes out whole records. Returns false if anything has failed so far. */
bool scribe_flush(struct scribe *);

/* Without a beginning, it leaves no trace. Returns an exit status. */
int scribe_close(struct scribe *, bool has_begun);

/* Whether a log at this path would mix with a command's standard output. */
bool scribe_takes_output(const char *path);

#endif
