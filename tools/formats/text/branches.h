/*
 * Sorted stacks as a tree of text, heaviest first. A frame with no sibling
 * stays in its parent's column, so that deep stacks fit a terminal.
 */
#ifndef FORMATS_TEXT_BRANCHES_H
#define FORMATS_TEXT_BRANCHES_H

#include "tools/formats/columns.h"

/*
 * Which rows have self samples. Any other value is the index of those frames.
 */
#define SELF_AT_ENDS UINT32_MAX
#define SELF_NOWHERE (UINT32_MAX - 1)

struct branches {
	const struct columns *columns;
	const struct frames *frames;
	uint32_t self_at;
	uint64_t whole; /* of which a row needs the view's threshold */
	const char *indent;
	uint64_t selves; /* gets the sum of those that were written */
};

/* A stack may be empty. */
void branches_put(struct branches *, struct stack_range);

#endif
