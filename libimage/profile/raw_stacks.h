/*
 * Counted stacks of places. Most samples differ from an earlier one only in
 * their leaf, so each list of callers is kept once, and a stack refers to it.
 */
#ifndef LIBIMAGE_PROFILE_RAW_STACKS_H
#define LIBIMAGE_PROFILE_RAW_STACKS_H

#include "chain.h"
#include "frames.h"
#include "libpmclog/support/parallel_count.h"

/* All zero is empty. */
struct raw_stacks {
	struct table places;
	struct table callers; /* rows of places, root first */
	struct table stacks;  /* each a group, a row of callers and a place */
	struct table memo;    /* recent callers, each counting 1 + its row */
	uint64_t memo_max;    /* the bytes at which it is emptied */
	struct batch *batch;  /* stacks that wait to be added together */
};

/* Those that return a bool fail only for want of memory. */

/* Takes what chain_locate() gave. It is in the tables once they are settled. */
bool raw_stacks_add(struct raw_stacks *, uint32_t group,
    const struct pmcimage_place *, size_t depth, uint64_t count);
bool raw_stacks_settle(struct raw_stacks *);

/* Frees what only additions need. */
void raw_stacks_finish(struct raw_stacks *);

/*
 * Moves the settled stacks of `located` to `into`, with groups[n] for group n
 * unless that is NULL.
 */
bool raw_stacks_absorb(struct raw_stacks *into, struct raw_stacks *raw,
    const uint32_t *groups);

/*
 * Adds the stacks to a merger, with the frames of runs[run_of[n]] for place n,
 * and with groups[n] for group n unless that is NULL. It also fails at the
 * limit.
 */
bool raw_stacks_name_into(const struct raw_stacks *, struct merger *,
    const struct frame_run *runs, const uint32_t *run_of,
    const uint32_t *groups);

/* Keeps only the places. */
void raw_stacks_forget_stacks(struct raw_stacks *);
void raw_stacks_release(struct raw_stacks *);

#endif
