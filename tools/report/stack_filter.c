/* SPDX-License-Identifier: BSD-2-Clause */
/* Matches each frame once, and filters stacks by the resulting marks. */
#include "libimage/select/idle.h"
#include "libpmclog/support/array.h"

#include "stack_filter.h"

bool
pattern_compile(struct pattern *pattern, const char *text, char *why,
    size_t size)
{
	/* As a set of letters, it would match nearly every name. */
	bool is_unknown = strcmp(text, "[unknown]") == 0;
	int error = regcomp(&pattern->regex,
	    is_unknown ? "^\\[unknown]$" : text, REG_EXTENDED | REG_NOSUB);

	if (error == 0)
		pattern->text = text;
	else
		regerror(error, &pattern->regex, why, size);
	return (error == 0);
}

/*
 * Whether `pattern` matches part of `string`, or its text equals `string`.
 * Names hold + and [, so a name that was pasted must match itself.
 */
static bool
pattern_matches(const struct pattern *pattern, const char *string)
{
	return (pattern->text != NULL && string != NULL &&
	    (strcmp(pattern->text, string) == 0 ||
		regexec(&pattern->regex, string, 0, NULL, 0) == 0));
}

bool
pattern_matches_name(const struct pattern *pattern, const struct frame *frame)
{
	return (pattern_matches(pattern, frame->name) ||
	    (frame->function.position.file != NULL &&
		pattern_matches(pattern, frame->function.name)));
}

void
pattern_release(struct pattern *pattern)
{
	if (pattern->text != NULL)
		regfree(&pattern->regex);
}

static bool
matches(const struct pattern *pattern, const struct frame *frame)
{
	return (pattern_matches_name(pattern, frame) ||
	    pattern_matches(pattern, frame->function.declaration.file) ||
	    (frame->image != NULL &&
		pattern_matches(pattern, frame->image->path)));
}

bool
frame_is_idle(const struct frame *frame)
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

		marks[i] = (filter->drops_idle && frame_is_idle(frame))
			<< REASON_IDLE |
		    matches(&filter->focus, frame) << REASON_FOCUS |
		    matches(&filter->ignore, frame) << REASON_IGNORE |
		    matches(&filter->hide, frame) << REASON_HIDE;
		if (frame->image == NULL)
			continue;
		if (frame->image->kind == PMCIMAGE_KERNEL ||
		    frame->image->kind == PMCIMAGE_MODULE)
			marks[i] |= filter->hides_kernel << REASON_HIDE_KERNEL;
		else
			marks[i] |= filter->hides_user << REASON_HIDE_USER;
	}
	return (marks);
}

enum reason
stack_filter_reason(const struct stack_filter *filter, const frame_marks *marks,
    const struct stack *stack, const struct labels *labels)
{
	frame_marks any = 0;
	bool is_all_hidden = true;

	for (uint32_t i = 0; i < stack->depth; i++) {
		any |= marks[stack->frames[i]];
		is_all_hidden &= is_hidden(marks[stack->frames[i]]);
	}
	if ((filter->drops_idle && labels->is_idle) ||
	    (any & 1 << REASON_IDLE) != 0)
		return (REASON_IDLE);
	if (filter->focus.text != NULL && (any & 1 << REASON_FOCUS) == 0)
		return (REASON_FOCUS);
	if ((any & 1 << REASON_IGNORE) != 0)
		return (REASON_IGNORE);
	for (int reason = REASON_HIDE; is_all_hidden && reason < REASONS;
	     reason++)
		if ((any & 1 << reason) != 0)
			return (reason);
	return (REASON_NONE);
}

void
stack_filter_release(struct stack_filter *filter)
{
	pattern_release(&filter->focus);
	pattern_release(&filter->ignore);
	pattern_release(&filter->hide);
}

/* Each stack goes on from what it shares with the last. */
uint32_t *
stacks_make(const struct profile *profile, const struct stack_filter *filter,
    struct stack_maker maker)
{
	frame_marks *marks = stack_filter_mark(filter, &profile->frames);
	uint32_t *numbers = array_new(profile->stacks.count, sizeof(*numbers));
	uint32_t *prefixes = array_new(1 + STACK_DEPTH_MAX, sizeof(*prefixes));
	bool ok = marks != NULL && numbers != NULL && prefixes != NULL;
	struct stack last = { .depth = 0 };

	for (size_t i = 0; ok && i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.all[i];

		numbers[i] = prefixes[0] = NO_STACK;
		if (stack_filter_reason(filter, marks, stack,
			labels_at(&profile->labels, stack->group)) !=
		    REASON_NONE)
			continue;
		for (uint32_t at = stack_shared_depth(&last, stack);
		     ok && at < stack->depth; at++) {
			prefixes[at + 1] = is_hidden(marks[stack->frames[at]]) ?
			    prefixes[at] :
			    maker.extend(maker.context, prefixes[at],
				&profile->frames.all[stack->frames[at]]);
			ok = prefixes[at + 1] != TABLE_NO_ROW;
		}
		numbers[i] = prefixes[stack->depth];
		last = *stack;
	}
	free(prefixes);
	free(marks);
	if (ok)
		return (numbers);
	free(numbers);
	return (NULL);
}
