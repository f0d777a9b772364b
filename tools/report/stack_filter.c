/* Matches each frame once, and judges stacks by the marks. */
#include "libpmclog/support/array.h"

#include "libimage/select/idle.h"
#include "stack_filter.h"

static bool
matches(const struct pattern *pattern, const struct frame *frame)
{
	return (pattern_matches_name(pattern, frame) ||
	    pattern_matches(pattern, frame->function.declaration.file) ||
	    (frame->image != NULL &&
		pattern_matches(pattern, frame->image->path)));
}

static bool
is_idle(const struct frame *frame)
{
	return (frame->image != NULL && frame->image->kind == PMCIMAGE_KERNEL &&
	    frame->named && is_idle_function(frame->function.name));
}

frame_marks *
sieve_mark(const struct sieve *sieve, const struct frames *frames)
{
	frame_marks *marks = array_new(frames->count, sizeof(*marks));

	for (size_t i = 0; marks != NULL && i < frames->count; i++) {
		const struct frame *frame = &frames->all[i];

		marks[i] = (sieve->drops_idle && is_idle(frame))
			<< REASON_IDLE |
		    matches(&sieve->focus, frame) << REASON_FOCUS |
		    matches(&sieve->ignore, frame) << REASON_IGNORE |
		    matches(&sieve->hide, frame) << REASON_HIDE;
	}
	return (marks);
}

enum reason
sieve_judge(const struct sieve *sieve, const frame_marks *marks,
    const struct stack *stack, const struct origin *origin)
{
	frame_marks any = 0, all = ~any;

	for (uint32_t i = 0; i < stack->depth; i++) {
		any |= marks[stack->frames[i]];
		all &= marks[stack->frames[i]];
	}
	if (origin->is_idle || (any & 1 << REASON_IDLE) != 0)
		return (REASON_IDLE);
	if (sieve->focus.text != NULL && (any & 1 << REASON_FOCUS) == 0)
		return (REASON_FOCUS);
	if ((any & 1 << REASON_IGNORE) != 0)
		return (REASON_IGNORE);
	return (is_hidden(all) ? REASON_HIDE : REASON_NONE);
}

void
sieve_release(struct sieve *sieve)
{
	pattern_release(&sieve->focus);
	pattern_release(&sieve->ignore);
	pattern_release(&sieve->hide);
}
