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
stack_filter_mark(const struct stack_filter *filter,
    const struct frames *frames)
{
	frame_marks *marks = array_new(frames->count, sizeof(*marks));

	for (size_t i = 0; marks != NULL && i < frames->count; i++) {
		const struct frame *frame = &frames->all[i];

		marks[i] = (filter->drops_idle && is_idle(frame))
			<< REASON_IDLE |
		    matches(&filter->focus, frame) << REASON_FOCUS |
		    matches(&filter->ignore, frame) << REASON_IGNORE |
		    matches(&filter->hide, frame) << REASON_HIDE;
	}
	return (marks);
}

enum reason
stack_filter_judge(const struct stack_filter *filter, const frame_marks *marks,
    const struct stack *stack, const struct labels *origin)
{
	frame_marks any = 0, all = ~any;

	for (uint32_t i = 0; i < stack->depth; i++) {
		any |= marks[stack->frames[i]];
		all &= marks[stack->frames[i]];
	}
	if (origin->is_idle || (any & 1 << REASON_IDLE) != 0)
		return (REASON_IDLE);
	if (filter->focus.text != NULL && (any & 1 << REASON_FOCUS) == 0)
		return (REASON_FOCUS);
	if ((any & 1 << REASON_IGNORE) != 0)
		return (REASON_IGNORE);
	return (is_hidden(all) ? REASON_HIDE : REASON_NONE);
}

void
stack_filter_release(struct stack_filter *filter)
{
	pattern_release(&filter->focus);
	pattern_release(&filter->ignore);
	pattern_release(&filter->hide);
}
