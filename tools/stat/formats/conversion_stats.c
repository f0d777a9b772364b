/* Fills in a ledger. */
#include "conversion_stats.h"

static void
add_stack(struct ledger *ledger, const struct stack *stack,
    const struct frames *frames)
{
	const struct frame *leaf = &frames->all[stack_leaf(stack)];

	if (!frame_has_file(leaf))
		ledger->leaves_without_file += stack->count;
	else if (leaf->image->kind == PMCIMAGE_JIT)
		ledger->leaves_in_jit_code += stack->count;
	else if (!leaf->named)
		ledger->unnamed_leaves += stack->count;
	for (uint32_t i = stack_unbroken_from(stack, frames);
	     i + 1 < stack->depth; i++) {
		const struct frame *caller = &frames->all[stack->frames[i]];

		if (frame_has_file(caller) && !caller->named)
			ledger->unnamed_callers += stack->count;
	}
}

void
ledger_add_samples(struct ledger *ledger, const struct profile *profile)
{
	ledger->samples += profile_all_samples(profile);
	for (size_t i = 0; i < profile->stacks.count; i++)
		add_stack(ledger, &profile->stacks.all[i], &profile->frames);
}

bool
ledger_add_execs(struct ledger *ledger, const struct pmclog_file *log,
    uint64_t offset, const struct inventory *inventory)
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
		if (inventory_has_file(inventory, record->text))
			ledger->execs_with_file++;
		else
			ledger->execs_without++;
	}
	pmclog_reader_free(reader);
	return (true);
}
