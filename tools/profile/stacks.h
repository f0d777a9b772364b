/* Distinct stacks with their counts, in order. */
#ifndef PROFILE_STACKS_H
#define PROFILE_STACKS_H

#include "pmcimage.h"
#include "table.h"

struct stack {
	const uint32_t *frames; /* root first, and never none */
	uint32_t depth;
	uint64_t count;
};

#define STACK_DEPTH_MAX ((size_t)PMCLOG_DEPTH_MAX * PMCIMAGE_FRAMES_MAX)

/* All zero is a set with no stacks. */
struct stacks {
	struct table table;
	struct stack *all; /* once they are sorted */
	size_t count;
};

/* What stands for one number of a stack: at most PMCIMAGE_FRAMES_MAX frames. */
struct frame_run {
	const uint32_t *frames;
	uint32_t count;
};

/*
 * Adds the stacks that are the keys of a table, with runs[n] for each number n.
 * Those that become equal are summed. Both calls fail only for want of memory.
 */
bool stacks_add(struct stacks *, const struct table *,
    const struct frame_run *runs);

/* By their frames' numbers from the root on; a stack precedes its callees'. */
bool stacks_sort(struct stacks *);

void stacks_release(struct stacks *);

#endif
