/* SPDX-License-Identifier: BSD-2-Clause */
/* Distinct stacks with their counts. */
#pragma once

#include "libpmclog/support/table.h"
#include "pmcimage.h"

struct stack {
	const uint32_t *frames; /* indexes of frames, root first; never empty */
	uint32_t depth;
	uint32_t group; /* the row of its labels, or in a report its series */
	uint64_t count;
};

/* With room for the label frames that a report puts at the root. */
#define STACK_DEPTH_MAX ((size_t)PMCLOG_DEPTH_MAX * PMCIMAGE_FRAMES_MAX + 8)

/*
 * All zero is an empty set. In a profile that was counted, the table only holds
 * the frames, which stacks of different groups may share.
 */
struct stacks {
	struct table table; /* a group and frames -> count */
	struct stack *all;  /* set by stacks_sort() */
	size_t count;
};

/* Consecutive stacks of a sorted set. */
struct stack_range {
	const struct stack *all;
	size_t count;
};

static inline struct stack
stack_in(const struct table *table, uint32_t row)
{
	const uint32_t *key = table_key(table, row);

	return ((struct stack){ .frames = key + 1,
	    .depth = table->rows[row].size / sizeof(*key) - 1,
	    .group = key[0],
	    .count = table->rows[row].count });
}

static inline uint32_t
stack_leaf(const struct stack *stack)
{
	return (stack->frames[stack->depth - 1]);
}

/* How many frames two stacks have in common, from the root on. */
static inline uint32_t
stack_shared_depth(const struct stack *a, const struct stack *b)
{
	uint32_t depth = 0, most = MIN(a->depth, b->depth);

	if (a->frames == b->frames)
		return (most);
	while (depth < most && a->frames[depth] == b->frames[depth])
		depth++;
	return (depth);
}

/*
 * Adds the sorted stacks of `more`, with frame n renumbered to frames[n], and
 * group n to groups[n] unless `groups` is NULL. Returns false if out of memory.
 */
bool stacks_add(struct stacks *stacks, const struct stacks *more,
    const uint32_t *frames, const uint32_t *groups);

/*
 * Sorts by group, then by frames from the root on, so a stack precedes those of
 * its callees. The three functions below need that. Fails if out of memory.
 */
bool stacks_sort(struct stacks *stacks, unsigned threads);

/* That order, for two of struct stack. */
int stacks_compare(const void *left, const void *right);

/* The stack with the group and the frames of `key`, or NULL. */
const struct stack *stacks_find(const struct stacks *stacks, struct stack key);

struct stack_range stacks_of_group(const struct stacks *stacks, uint32_t group);

/* Of stacks that agree before `index`, those that have `frame` there. */
struct stack_range stacks_through(struct stack_range range, uint32_t index,
    uint32_t frame);

/* A stack counts once in a total, however often it has the frame. */
struct score {
	uint64_t self, total;
};

/* The order of a table: by self and then by total, the greatest first. */
int compare_scores(struct score a, struct score b);

#define NOT_SCORED UINT32_MAX

/*
 * Returns `count` scores, to free; or NULL if out of memory. Frame n counts in
 * score numbers[n] unless that is NOT_SCORED, or in score n if `numbers` is
 * NULL.
 */
struct score *scores_count(struct stack_range run, const uint32_t *numbers,
    size_t count);

void stacks_release(struct stacks *stacks);
