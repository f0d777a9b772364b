/*
 * The filters of stacks. As in pprof, a pattern matches a frame by its
 * function, its source file or its image.
 */
#ifndef REPORT_STACK_FILTER_H
#define REPORT_STACK_FILTER_H

#include "libimage/profile/labels.h"
#include "libimage/select/reasons.h"
#include "pattern.h"

/* All zero lets all through. */
struct stack_filter {
	struct pattern focus;  /* a stack must have such a frame */
	struct pattern ignore; /* it must have none */
	struct pattern hide;   /* such frames leave it; it must keep one */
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

/* Those of each frame, to free; or NULL when memory runs out. */
frame_marks *stack_filter_mark(const struct stack_filter *,
    const struct frames *);

static inline bool
is_hidden(frame_marks marks)
{
	return ((marks & 1 << REASON_HIDE) != 0);
}

enum reason stack_filter_judge(const struct stack_filter *, const frame_marks *,
    const struct stack *, const struct labels *);

void stack_filter_release(struct stack_filter *);

#endif
