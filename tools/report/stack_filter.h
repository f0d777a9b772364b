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
struct sieve {
	struct pattern focus;  /* a stack must have such a frame */
	struct pattern ignore; /* it must have none */
	struct pattern hide;   /* such frames leave it; it must keep one */
	bool drops_idle;
};

/* For a frame, a bit for each reason whose filter matches it. */
typedef uint32_t frame_marks;
_Static_assert(REASONS <= 8 * sizeof(frame_marks), "each reason has a bit");

static inline bool
sieve_has_patterns(const struct sieve *sieve)
{
	return (sieve->focus.text != NULL || sieve->ignore.text != NULL ||
	    sieve->hide.text != NULL);
}

/* Those of each frame, to free; or NULL when memory runs out. */
frame_marks *sieve_mark(const struct sieve *, const struct frames *);

static inline bool
is_hidden(frame_marks marks)
{
	return ((marks & 1 << REASON_HIDE) != 0);
}

enum reason sieve_judge(const struct sieve *, const frame_marks *,
    const struct stack *, const struct origin *);

void sieve_release(struct sieve *);

#endif
