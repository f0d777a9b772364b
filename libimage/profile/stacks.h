/* Distinct stacks with their counts, in order. */
#ifndef LIBIMAGE_PROFILE_STACKS_H
#define LIBIMAGE_PROFILE_STACKS_H

#include "libpmclog/support/table.h"
#include "pmcimage.h"

struct stack {
	const uint32_t *frames; /* root first, and never none */
	uint32_t depth;
	uint32_t group;
	uint64_t count;
};

/* With room for the labels that may be put at its root. */
#define STACK_DEPTH_MAX ((size_t)PMCLOG_DEPTH_MAX * PMCIMAGE_FRAMES_MAX + 8)

/* All zero is a set with no stacks. */
struct stacks {
	struct table table; /* each key is a group, and then frames */
	struct stack *all;  /* once they are sorted */
	size_t count;
};

/* One of a table whose keys are as those of a set. */
static inline struct stack
stack_in(const struct table *table, uint32_t row)
{
	const uint32_t *key = table_key(table, row);

	return ((struct stack){ .frames = key + 1,
	    .depth = table->rows[row].size / sizeof(*key) - 1,
	    .group = key[0],
	    .count = table->rows[row].count });
}

/*
 * Adds the stacks of such a table, with frames[n] for each frame n, and with
 * groups[n] for each group n unless that is NULL. Those that become equal are
 * summed. Both calls fail only for want of memory.
 */
bool stacks_add(struct stacks *, const struct table *, const uint32_t *frames,
    const uint32_t *groups);

/*
 * By group, and then by their frames' numbers from the root on; a stack
 * precedes its callees'. The threads are as for parallel_for().
 */
bool stacks_sort(struct stacks *, unsigned threads);

/* Among sorted stacks, the one with that group and those frames, or NULL. */
const struct stack *stacks_find(const struct stacks *, struct stack);

/* Some stacks that follow each other among sorted ones. */
struct stack_run {
	const struct stack *all;
	size_t count;
};

struct stack_run stacks_of_group(const struct stacks *, uint32_t group);

/* Of stacks that agree up to an index, those that have a frame there. */
struct stack_run stacks_through(struct stack_run, uint32_t index,
    uint32_t frame);

static inline uint32_t
stack_leaf(const struct stack *stack)
{
	return (stack->frames[stack->depth - 1]);
}

void stacks_release(struct stacks *);

#endif
