/* Fills in a ledger. */
#include "conversion_stats.h"

static void
add_stack(struct conversion_stats *conversion, const struct stack *stack,
    const struct frames *frames)
{
	const struct frame *leaf = &frames->all[stack_leaf(stack)];

	if (!frame_has_file(leaf))
		conversion->leaves_without_file += stack->count;
	else if (leaf->image->kind == PMCIMAGE_JIT)
		conversion->leaves_in_jit_code += stack->count;
	else if (!leaf->named)
		conversion->unnamed_leaves += stack->count;
	for (uint32_t i = stack_unbroken_from(stack, frames);
	     i + 1 < stack->depth; i++) {
		const struct frame *caller = &frames->all[stack->frames[i]];

		if (frame_has_file(caller) && !caller->named)
			conversion->unnamed_callers += stack->count;
	}
}

void
conversion_stats_add_samples(struct conversion_stats *conversion,
    const struct profile *profile)
{
	conversion->samples += profile_all_samples(profile);
	for (size_t i = 0; i < profile->stacks.count; i++)
		add_stack(conversion, &profile->stacks.all[i],
		    &profile->frames);
}

bool
conversion_stats_add_execs(struct conversion_stats *conversion,
    const struct pmclog_file *log, uint64_t offset,
    const struct image_list *image_list)
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	const struct pmclog_record *record;

	if (reader == NULL)
		return (false);
	pmclog_reader_history(reader);
	while ((record = pmclog_reader_next(reader)) != NULL) {
		if (record->type != PMCLOG_TYPE_PROCEXEC ||
		    record->offset < offset)
			continue;
		if (image_list_has_file(image_list, record->text))
			conversion->execs_with_file++;
		else
			conversion->execs_without++;
	}
	pmclog_reader_free(reader);
	return (true);
}
