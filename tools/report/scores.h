/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The self and total counts of frames, and of the functions that match a name.
 */
#pragma once

#include "stack_filter.h"

/* A stack counts once in a total, however often it has the frame. */
struct score {
	uint64_t self, total;
};

#define NOT_SCORED UINT32_MAX

/*
 * Returns `count` scores, to free; or NULL if out of memory. Frame n counts in
 * score numbers[n] unless that is NOT_SCORED, or in score n if `numbers` is
 * NULL.
 */
struct score *scores_count(struct stack_range run, const uint32_t *numbers,
    size_t count);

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
