/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counted stacks of places, which have no names yet. Most samples differ from
 * an earlier one only in their leaf, so each list of callers is stored once.
 * The functions that return a bool fail if out of memory.
 */
#pragma once

#include "libpmclog/support/parallel_count.h"

#include "frames.h"

/* All zero is empty. */
struct raw_stacks {
	struct table places;
	struct table callers; /* lists of rows of places, root first */
	struct table stacks;  /* a group, a row of callers, a place -> count */
	struct table cache;   /* recent callers, as places -> 1 + their row */
	uint64_t cache_max;   /* in bytes */
	struct stack_batch *batch; /* stacks that wait to be added together */
};

/* `places` are leaf first. The stack is in the tables after the next flush. */
bool raw_stacks_add(struct raw_stacks *raw, uint32_t group,
    const struct pmcimage_place *places, size_t depth, uint64_t count);
bool raw_stacks_flush(struct raw_stacks *raw);

/* Frees what only raw_stacks_add() needs. */
void raw_stacks_finish(struct raw_stacks *raw);

/*
 * Moves the stacks of `raw` to `into`. Here and below, group n becomes
 * groups[n] unless `groups` is NULL.
 */
bool raw_stacks_absorb(struct raw_stacks *into, struct raw_stacks *raw,
    const uint32_t *groups);

/*
 * Adds the stacks to `merger`, with the frames of lists[list_of[n]] for place
 * n. Also fails at the merger's limit.
 */
bool raw_stacks_name_into(const struct raw_stacks *raw, struct merger *merger,
    const struct frame_list *lists, const uint32_t *list_of,
    const uint32_t *groups);

/* Keeps only the places. */
void raw_stacks_forget_stacks(struct raw_stacks *raw);
void raw_stacks_release(struct raw_stacks *raw);
