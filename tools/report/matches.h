/* The functions that a user has asked about, each with its stacks. */
#ifndef REPORT_MATCHES_H
#define REPORT_MATCHES_H

#include "pattern.h"
#include "scores.h"

struct match {
	uint32_t first, end; /* its frames */
	struct score score;
	struct stack *stacks; /* that have one of them, in their order */
	size_t stack_count;
};

struct matches {
	struct match *all; /* by total, the greatest first */
	size_t count;
	size_t more; /* that match too */
};

/*
 * Finds up to most by name, or with 0 all. By address, a function has many
 * frames. It fails for want of memory. Release the subjects either way.
 */
bool matches_find(struct matches *, const struct frames *, struct stack_run,
    const struct pattern *, size_t most);
void matches_release(struct matches *);

static inline struct stack_run
subject_stacks(const struct match *subject)
{
	return ((struct stack_run){ .all = subject->stacks,
	    .count = subject->stack_count });
}

#endif
