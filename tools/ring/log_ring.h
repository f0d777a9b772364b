/*
 * What a ring holds of one log: all records from a horizon on, and the older
 * ones that they need. Samples are stored in chunks as they came. They come out
 * of order, so dropping a chunk moves the horizon past its latest record, and
 * what is left is a complete span of time. Functions fail only if out of
 * memory.
 */
#ifndef TOOLS_RING_LOG_RING_H
#define TOOLS_RING_LOG_RING_H

#include "libimage/history/history.h"
#include "libpmclog/support/array.h"

#include "stamps.h"


/* Precedes the bytes of a sample, or of another record with no role. */
struct slot {
	uint64_t time;
	uint32_t arrivals; /* the low bits of the history's, when it came */
	int32_t pid, tid;
	uint16_t cpu;
	uint16_t words : 15; /* of four bytes */
	uint16_t is_sample : 1;
};

static inline size_t
slot_length(const struct slot *slot)
{
	return ((size_t)4 * slot->words);
}

struct bin {
	uint8_t *bytes;
	size_t size;
	size_t cost; /* with the history that came meanwhile */
	uint64_t latest, samples;
};

struct reel {
	struct pmclog_part part; /* without its header */
	uint8_t *opening;	 /* that header, and the first record */
	size_t opening_size;
	size_t bin_size;
	struct bin *bins; /* the last is being filled */
	size_t bin_count;
	struct history history;
	uint64_t horizon;
	uint64_t origin;  /* the start, or the first sample if that is wrong */
	uint64_t newest;  /* of the trusted samples; at first the start */
	uint64_t now;	  /* of all trusted records */
	uint64_t shift;	  /* from the stamp of the newest sample to its time */
	uint64_t clock;	  /* for a log whose order is that of the file */
	uint64_t samples; /* in the bins */
	uint64_t overwritten;
	struct reel *later, *earlier;
};

/*
 * Calls `put`, in order of time, for each record from the horizon on and each
 * entry of the history, which must be sorted.
 */
bool reel_merge(const struct reel *reel,
    void (*put)(void *context, uint64_t time, const void *bytes, size_t size),
    void *context);

/* `record` is the log's first. */
struct reel *reel_new(const struct pmclog_record *record,
    const struct pmclog_part *part, size_t bin_size);

bool reel_add(struct reel *reel, const struct timed_record *timed);

static inline uint64_t
reel_start(const struct reel *reel)
{
	return (MAX(reel->horizon, MIN(reel->origin, reel->part.start_time)));
}

/* The bytes that its span of time takes. */
size_t reel_cost(const struct reel *reel);

/* These drop what is before `horizon`, and the chunk that ends first. */
void reel_advance(struct reel *reel, uint64_t horizon);
void reel_shorten(struct reel *reel);

/*
 * After the last record: sorts and collects the history, and counts the samples
 * before the horizon as overwritten.
 */
bool reel_finish(struct reel *reel);

/* Iterates over the records from the horizon on. Start it as all zero. */
struct reel_place {
	size_t bin, offset;
	struct slot slot;
	const uint8_t *bytes;
};

bool reel_next(const struct reel *reel, struct reel_place *place);

void reel_free(struct reel *reel);

#endif
