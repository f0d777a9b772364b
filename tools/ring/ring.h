/*
 * The newest part of an endless input, within a length of time and a size. Logs
 * that follow each other in it are laid end to end.
 */
#ifndef RING_RING_H
#define RING_RING_H

#include "tools/cli/options.h"

#include "log_ring.h"

#define RING_SIZE_MIN ((uint64_t)16 << 10)

/* Start one with the first three. */
struct ring {
	struct offset_in_time keep; /* with no text, the size alone counts */
	uint64_t size;
	uint64_t tsc_freq; /* for logs that have none */
	struct reel *first, *last;
	struct stamp_queue
	    stamps;	  /* with the records that the last has yet to get */
	bool lacked_rate; /* some log did, which keep needs */
};

/* The first record must start a log. Fails for want of memory. */
bool ring_add(struct ring *ring, const struct pmclog_record *record,
    const struct pmclog_part *part);

/*
 * For a ring that gets no more: adds the records that wait, and gives up all
 * that is past the limits. Returns false if memory runs out.
 */
bool ring_finish(struct ring *ring);

void ring_release(struct ring *ring);

#endif
