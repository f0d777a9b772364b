/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counted stacks of places, which have no names yet. Most samples differ from
 * an earlier one only in their leaf, so each list of callers is stored once.
 * The functions that return a bool fail if out of memory.
 */
#pragma once

#include "libimage/profile/resolver.h"

/*
 * A key. The CPU is kept apart from the other labels, whose table it would
 * multiply until that fitted no cache.
 */
struct raw_stack {
	uint32_t group, cpu;
	uint32_t callers, leaf; /* rows */
};

struct counted_stack {
	struct raw_stack key;
	uint64_t count;
};

/* All zero is empty. */
struct raw_stacks {
	struct places places;
	struct table callers; /* lists of rows of places, root first */
	struct table stacks;  /* struct raw_stack -> count */
	/* These are only listed, since the chain cache leaves few equal. */
	struct counted_stack *latest;
	size_t latest_count;
	struct table cache; /* recent callers, as places -> 1 + their row */
	uint64_t cache_max; /* bytes; the latest stacks may take half as many */
	struct link_cache *links;  /* to restore callers with; or NULL */
	struct stack_batch *batch; /* stacks that wait to be added together */
};

/*
 * `places` are from chain_finish() on `chain`. The stack is listed after
 * the next flush.
 */
bool raw_stacks_add(struct raw_stacks *raw, const struct chain *chain,
    const struct pmcimage_place *places, size_t depth, uint64_t count);
bool raw_stacks_flush(struct raw_stacks *raw);

/* After a flush, moves the latest stacks to the table. */
bool raw_stacks_sum_latest(struct raw_stacks *raw);

/* The number of stacks, of which some may be equal; and one of them. */
static inline size_t
raw_stacks_count(const struct raw_stacks *raw)
{
	return (raw->latest_count + raw->stacks.row_count);
}

static inline struct counted_stack
raw_stacks_at(const struct raw_stacks *raw, size_t index)
{
	if (index < raw->latest_count)
		return (raw->latest[index]);
	index -= raw->latest_count;
	return ((struct counted_stack){
	    .key = *(const struct raw_stack *)table_key(&raw->stacks, index),
	    .count = raw->stacks.rows[index].count });
}

/* Frees what only raw_stacks_add() needs. */
void raw_stacks_finish(struct raw_stacks *raw);

/*
 * Moves the stacks to `into`. Group n becomes groups[n], unless that is NULL.
 * Once `into` has too many addresses, only the places are moved.
 */
bool raw_stacks_absorb(struct raw_stacks *into, struct raw_stacks *raw,
    const uint32_t *groups);

/*
 * The first keeps the places and the callers, and the second only the places.
 */
void raw_stacks_forget_counts(struct raw_stacks *raw);
void raw_stacks_forget_stacks(struct raw_stacks *raw);
void raw_stacks_release(struct raw_stacks *raw);
