/* SPDX-License-Identifier: BSD-2-Clause */
/* Converts frames and stacks, and has their accessors. */
#include "libpmclog/support/array.h"

#include "public_stacks.h"

enum pmcimage_cause
cause_in(const struct pmcimage_info *image)
{
	if (image == NULL)
		return (PMCIMAGE_CAUSE_NO_IMAGE);
	return (image->status == PMCIMAGE_FOUND ? PMCIMAGE_CAUSE_NO_SYMBOL :
						  PMCIMAGE_CAUSE_NO_FILE);
}

static struct pmcimage_stack_frame
public_frame_of(const struct frame *frame, size_t index)
{
	const struct pmcimage_frame *function = &frame->function;
	struct pmcimage_position line = function->position;
	const char *name = frame->named ? function->name : frame->name;

	return ((struct pmcimage_stack_frame){ .index = index,
	    .name = name,
	    .symbol = function->symbol != NULL ? function->symbol : name,
	    .cause = frame->named ? PMCIMAGE_CAUSE_NONE :
				    cause_in(frame->image),
	    .image = frame->image,
	    .file = line.file != NULL ? line.file : function->declaration.file,
	    .line = line.line,
	    .first_line = function->declaration.line,
	    .vaddr = frame->place.vaddr,
	    .is_inlined = frame->level > 1,
	    .is_inferred = frame->sources == FRAME_INFERRED });
}

struct pmcimage_stack_frame *
public_frames_of(const struct frames *frames)
{
	struct pmcimage_stack_frame *all = array_new(frames->count,
	    sizeof(*all));

	for (size_t i = 0; all != NULL && i < frames->count; i++)
		all[i] = public_frame_of(&frames->all[i], i);
	return (all);
}

struct public_stack
public_stack_of(const struct stack *stack,
    const struct pmcimage_stack_frame *frames,
    const struct pmcimage_labels *labels)
{
	return ((struct public_stack){ .stack = { .samples = stack->count,
					   .weight = stack->count,
					   .labels = labels,
					   .depth = stack->depth },
	    .indexes = stack->frames,
	    .frames = frames });
}

const struct pmcimage_stack_frame *
pmcimage_stack_at(const struct pmcimage_stack *stack, size_t index)
{
	const struct public_stack *whole = (const struct public_stack *)stack;

	if (index >= stack->depth)
		return (NULL);
	return (&whole->frames[whole->indexes[stack->depth - 1 - index]]);
}

uint64_t
pmcimage_stack_weight(const struct pmcimage_stack *stack)
{
	return (stack->weight);
}

const char *
pmcimage_frame_name(const struct pmcimage_stack_frame *frame)
{
	return (frame->name);
}
