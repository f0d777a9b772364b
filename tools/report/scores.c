/* Counts scores. */
#include "libpmclog/support/array.h"

#include "scores.h"

/* counted has the last stack that was added to each total. */
static void
add_stack(struct score *scores, const struct stack **counted,
    const struct stack *stack, const uint32_t *numbers)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		uint32_t frame = stack->frames[i];
		uint32_t number = numbers == NULL ? frame : numbers[frame];

		if (number == NOT_SCORED)
			continue;
		if (i == stack->depth - 1)
			scores[number].self += stack->count;
		if (counted[number] != stack)
			scores[number].total += stack->count;
		counted[number] = stack;
	}
}

struct score *
scores_count(struct stack_run run, const uint32_t *numbers, size_t count)
{
	const struct stack **counted = array_new(count, sizeof(struct stack *));
	struct score *scores = counted == NULL ?
	    NULL :
	    array_new(count, sizeof(*scores));

	for (size_t i = 0; scores != NULL && i < run.count; i++)
		add_stack(scores, counted, &run.all[i], numbers);
	free(counted);
	return (scores);
}
