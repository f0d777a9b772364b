/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a ring holds of one log: all records from a horizon on, and the older
 * ones that they need. Samples are stored in chunks as they came. They come out
 * of order, so dropping a chunk moves the horizon past its latest record, and
 * what is left is a complete span of time. Functions fail only if out of
 * memory.
 */
#pragma once

#include "libimage/history/history.h"
#include "libpmclog/support/array.h"

#include "stamps.h"

/* Precedes the bytes of a sample, or of another record with no role. */
struct ring_slot {
	uint64_t time;
	uint32_t arrivals; /* the low bits of the history's, when it came */
	int32_t pid, tid;
	uint16_t cpu;
	uint16_t words : 15; /* of four bytes */
	uint16_t is_sample : 1;
};

static inline size_t
slot_length(const struct ring_slot *slot)
{
	return ((size_t)4 * slot->words);
}

struct ring_chunk {
	uint8_t *bytes;
	size_t size;
	size_t cost; /* with the history that came meanwhile */
	uint64_t latest, samples;
};

struct log_ring {
	struct pmclog_part part; /* without its header */
	uint8_t *opening;	 /* that header, and the first record */
	size_t opening_size;
	size_t chunk_size;
	struct ring_chunk *chunks; /* the last is being filled */
	size_t chunk_count;
	struct history history;
	uint64_t horizon;
	uint64_t origin;  /* the start, or the first sample if that is wrong */
	uint64_t newest;  /* of the trusted samples; at first the start */
	uint64_t now;	  /* of all trusted records */
	uint64_t shift;	  /* from the stamp of the newest sample to its time */
	uint64_t clock;	  /* for a log whose order is that of the file */
	uint64_t samples; /* in the chunks */
	uint64_t overwritten;
	struct log_ring *later, *earlier;
};

/*
 * Calls `put`, in order of time, for each record from the horizon on and each
 * entry of the history, which must be sorted.
 */
bool log_ring_merge(const struct log_ring *log,
    void (*put)(void *context, uint64_t time, const void *bytes, size_t size),
    void *context);

/* `record` is the log's first. */
struct log_ring *log_ring_new(const struct pmclog_record *record,
    const struct pmclog_part *part, size_t chunk_size);

bool log_ring_add(struct log_ring *log, const struct timed_record *timed);

static inline uint64_t
log_ring_start(const struct log_ring *log)
{
	return (MAX(log->horizon, MIN(log->origin, log->part.start_time)));
}

/* The bytes that its span of time takes. */
size_t log_ring_cost(const struct log_ring *log);

/* These drop what is before `horizon`, and the chunk that ends first. */
void log_ring_advance(struct log_ring *log, uint64_t horizon);
void log_ring_shorten(struct log_ring *log);

/*
 * After the last record: sorts and collects the history, and counts the samples
 * before the horizon as overwritten.
 */
bool log_ring_finish(struct log_ring *log);

/* Iterates over the records from the horizon on. Start it as all zero. */
struct ring_cursor {
	size_t chunk, offset;
	struct ring_slot slot;
	const uint8_t *bytes;
};

bool log_ring_next(const struct log_ring *log, struct ring_cursor *place);

void log_ring_free(struct log_ring *log);
