/* The stacks of a comparison's base that the new logs lack. */
#ifndef REPORT_BASE_ONLY_H
#define REPORT_BASE_ONLY_H

#include "report.h"

struct base_only {
	struct stack *all; /* sorted; to free, and NULL if memory ran out */
	size_t count;
	uint64_t sum;	/* of their counts */
	uint64_t faint; /* and of those that were left out */
};

/*
 * Most deep stacks are met once, so two runs of one program share few. Hence a
 * branch is left out if it has less than a share of the base, its absence is
 * within noise, and all its functions are still sampled elsewhere.
 */
struct base_only base_only_find(const struct report *, double share);

#endif
