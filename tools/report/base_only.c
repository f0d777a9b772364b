/* Follows each stack of the base through the new ones, as far as they go. */
#include "libpmclog/support/array.h"

#include "base_only.h"
#include "change.h"

/* Those of the base that leave the others where its first does, or none. */
static struct stack_run
missing_branch(struct stack_run base, struct stack_run others)
{
	const struct stack *stack = base.all;

	for (uint32_t i = 0; i < stack->depth; i++) {
		base = stacks_through(base, i, stack->frames[i]);
		others = stacks_through(others, i, stack->frames[i]);
		if (others.count == 0)
			return (base);
	}
	return ((struct stack_run){ .all = stack, .count = 0 });
}

static bool
has_lost_function(const struct stack *stack, const struct score *scores)
{
	for (uint32_t i = 0; i < stack->depth; i++)
		if (scores[stack->frames[i]].total == 0)
			return (true);
	return (false);
}

static void
add_branch(struct base_only *base_only, const struct report *report,
    struct stack_run branch, const struct score *scores, double share)
{
	uint64_t sum = 0;
	bool is_faint;

	for (size_t i = 0; i < branch.count; i++)
		sum += branch.all[i].count;
	is_faint = (double)sum < share * (double)report->series[1].total &&
	    change_of(report, 0, sum).is_noise;
	for (size_t i = 0; i < branch.count; i++) {
		if (is_faint && !has_lost_function(&branch.all[i], scores)) {
			base_only->faint += branch.all[i].count;
		} else {
			base_only->all[base_only->count++] = branch.all[i];
			base_only->sum += branch.all[i].count;
		}
	}
}

struct base_only
base_only_find(const struct report *report, double share)
{
	struct stack_run first = stacks_of_group(&report->stacks, 0);
	struct stack_run base = stacks_of_group(&report->stacks, 1);
	struct score *scores = scores_count(first, NULL, report->frames.count);
	struct base_only base_only = { 0 };

	if (scores != NULL)
		base_only.all = array_new(base.count, sizeof(*base_only.all));
	while (base_only.all != NULL && base.count > 0) {
		struct stack_run branch = missing_branch(base, first);
		size_t done = branch.count > 0 ? branch.count : 1;

		add_branch(&base_only, report, branch, scores, share);
		base = (struct stack_run){ .all = base.all + done,
			.count = base.count - done };
	}
	free(scores);
	return (base_only);
}
