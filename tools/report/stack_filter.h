/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The filters of stacks. As in pprof, a pattern matches a frame by its
 * function, its source file or its image.
 */
#pragma once

#include <regex.h>

#include "libimage/profile/profile.h"

/* A POSIX extended regular expression. All zero matches nothing. */
struct pattern {
	const char *text; /* borrowed */
	regex_t regex;
};

/* If `text` is not valid, returns false and puts the reason into `why`. */
bool pattern_compile(struct pattern *pattern, const char *text, char *why,
    size_t size);

/* Matches the name of `frame`, with or without its line. */
bool pattern_matches_name(const struct pattern *pattern,
    const struct frame *frame);

void pattern_release(struct pattern *pattern);

/* All zero keeps every stack. */
struct stack_filter {
	struct pattern focus;  /* a stack must have such a frame */
	struct pattern ignore; /* it must have none */
	struct pattern hide;   /* such frames are removed; one must remain */
	bool hides_kernel, hides_user;
	bool drops_idle;
};

/* For a frame, a bit for each reason whose filter matches it. */
typedef uint32_t frame_marks;
_Static_assert(REASONS <= 8 * sizeof(frame_marks), "each reason has a bit");

static inline bool
stack_filter_has_patterns(const struct stack_filter *filter)
{
	return (filter->focus.text != NULL || filter->ignore.text != NULL ||
	    filter->hide.text != NULL);
}

/* Whether only the idle threads run in `frame`. */
bool frame_is_idle(const struct frame *frame);

/* The marks of each frame, to free; or NULL if out of memory. */
frame_marks *stack_filter_mark(const struct stack_filter *filter,
    const struct frames *frames);

static inline bool
is_hidden(frame_marks marks)
{
	return ((marks &
		    (1 << REASON_HIDE | 1 << REASON_HIDE_KERNEL |
			1 << REASON_HIDE_USER)) != 0);
}

/* Why `stack` is dropped, or REASON_NONE. */
enum reason stack_filter_reason(const struct stack_filter *filter,
    const frame_marks *marks, const struct stack *stack,
    const struct labels *labels);

void stack_filter_release(struct stack_filter *filter);

/* Gives the number of a stack with one more frame, or TABLE_NO_ROW to fail. */
struct stack_maker {
	uint32_t (*extend)(void *context, uint32_t stack, const struct frame *);
	void *context;
};

/* What a root extends. */
#define NO_STACK (UINT32_MAX - 1)

/*
 * Has `maker` number the stacks of `profile` that pass `filter`, without their
 * hidden frames. Returns a stack's index -> its number or NO_STACK, to free; or
 * NULL if out of memory or `maker` fails.
 */
uint32_t *stacks_make(const struct profile *profile,
    const struct stack_filter *filter, struct stack_maker maker);
