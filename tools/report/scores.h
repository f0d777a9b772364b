/* SPDX-License-Identifier: BSD-2-Clause */
/* The functions that match a name, with their self and total counts. */
#pragma once

#include "stack_filter.h"

struct match {
	uint32_t first, end;  /* its frames: by address, a function has many */
	struct score score;   /* in all series together */
	struct stack *stacks; /* that have one of them, in their order */
	size_t stack_count;
};

struct matches {
	struct match *all; /* by total, the greatest first */
	size_t count;
	size_t more; /* that match, beyond the limit */
};

/*
 * Finds up to `limit` functions by name, or all if that is 0. Returns false if
 * out of memory. Release `matches` either way.
 */
bool matches_find(struct matches *matches, const struct frames *frames,
    struct stack_range run, const struct pattern *pattern, size_t limit);
void matches_release(struct matches *matches);

/* The stacks and the score of `match` in one series. */
struct stack_range match_stacks(const struct match *match, uint32_t series);
struct score match_score(const struct match *match, uint32_t series);
