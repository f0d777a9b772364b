/* Distinct stacks with their counts, in order. */
#ifndef PROFILE_STACKS_H
#define PROFILE_STACKS_H

#include <stdbool.h>

#include "table.h"

struct stack {
	const uint32_t *frames; /* root first, and never none */
	uint32_t depth;
	uint64_t count;
};

/* All zero is a set with no stacks. */
struct stacks {
	struct table table;
	struct stack *all; /* once they are sorted */
	size_t count;
};

/*
 * Adds the stacks that are the keys of a table, with renumber[n] for each frame
 * n. Those that become equal are summed. Both calls fail only for want of
 * memory.
 */
bool stacks_add(struct stacks *, const struct table *,
    const uint32_t *renumber);

/* By their frames' numbers from the root on; a stack precedes its callees'. */
bool stacks_sort(struct stacks *);

void stacks_release(struct stacks *);

#endif
