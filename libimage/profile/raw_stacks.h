/*
 * Counted stacks of places. Most samples differ from an earlier one only in
 * their leaf, so each list of callers is kept once, and a stack refers to it.
 */
#ifndef LIBIMAGE_PROFILE_RAW_STACKS_H
#define LIBIMAGE_PROFILE_RAW_STACKS_H

#include "chain.h"
#include "frames.h"
#include "libpmclog/support/merger.h"

/* All zero is empty. */
struct located {
	struct table places;
	struct table callers; /* rows of places, root first */
	struct table stacks;  /* each a group, a row of callers and a place */
	struct table memo;    /* recent callers, each counting 1 + its row */
	uint64_t memo_max;    /* the bytes at which it is emptied */
	struct batch *batch;  /* stacks that wait to be added together */
};

/* Those that return a bool fail only for want of memory. */

/* Takes what chain_locate() gave. It is in the tables once they are settled. */
bool located_add(struct located *, uint32_t group,
    const struct pmcimage_place *, size_t depth, uint64_t count);
bool located_settle(struct located *);

/* Frees what only additions need. */
void located_finish(struct located *);

/*
 * Moves the settled stacks of `located` to `into`, with groups[n] for group n
 * unless that is NULL.
 */
bool located_absorb(struct located *into, struct located *located,
    const uint32_t *groups);

/*
 * Adds the stacks to a merger, with the frames of runs[run_of[n]] for place n,
 * and with groups[n] for group n unless that is NULL. It also fails at the
 * limit.
 */
bool located_name_into(const struct located *, struct merger *,
    const struct frame_run *runs, const uint32_t *run_of,
    const uint32_t *groups);

/* Keeps only the places. */
void located_forget_stacks(struct located *);
void located_release(struct located *);

#endif
