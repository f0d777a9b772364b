/*
 * The boxes of a flame graph: one for each path from the root, measured in the
 * counts of its stacks.
 */
#ifndef FORMATS_FLAME_BOXES_H
#define FORMATS_FLAME_BOXES_H

#include "libimage/profile/frames.h"

struct box {
	const struct frame *frame; /* NULL in the root's, which has all */
	uint32_t level;		   /* the root's is 0 */
	uint64_t start, count;
	uint64_t other; /* the count of the same path among the others */
	struct stack_range stacks, others; /* the task's that have the path */
};

/* All zero is none. */
struct boxes {
	/* Each followed by its callees, left to right. To free. */
	struct box *all;
	size_t count;
	uint32_t levels;
	uint64_t least; /* boxes with less were left out; 1 if none was */
};

struct box_task {
	const struct frames *frames;
	struct stack_range stacks, others;
	uint64_t least;
	/* The narrowest are left out too, until the costs add up to less. */
	size_t budget;
	size_t (*cost)(void *context, const struct box *);
	void *context;
};

/* Returns false when memory runs out. */
bool boxes_lay_out(struct boxes *, const struct box_task *);

#endif
