/*
 * Sorts stacks by a three-way radix quicksort. Stacks share long beginnings,
 * which it looks at once for each stack and not in every comparison.
 */
#include "compat/array.h"

#include "stacks.h"

/* Some stacks that agree before a level: 0 is the group, and 1 the root. */
struct part {
	struct stack *all;
	size_t count;
	uint32_t level;
};

#define ENDED 0

static inline uint64_t
digit_of(const struct stack *stack, uint32_t level)
{
	if (level > stack->depth)
		return (ENDED);
	return (1 +
	    (uint64_t)(level == 0 ? stack->group : stack->frames[level - 1]));
}

static inline void
swap(struct stack *a, struct stack *b)
{
	struct stack kept = *a;

	*a = *b;
	*b = kept;
}

/* Into those below, at and above the digit of one of them. */
static void
divide(struct part whole, size_t chosen, struct part parts[3])
{
	struct stack *all = whole.all;
	uint64_t pivot = digit_of(&all[chosen], whole.level);
	size_t below = 0, above = whole.count;

	for (size_t at = 0; at < above;) {
		uint64_t digit = digit_of(&all[at], whole.level);

		if (digit < pivot)
			swap(&all[below++], &all[at++]);
		else if (digit > pivot)
			swap(&all[--above], &all[at]);
		else
			at++;
	}
	parts[0] = (struct part){ all, below, whole.level };
	parts[1] = (struct part){ all + below,
		pivot == ENDED ? 0 : above - below, whole.level + 1 };
	parts[2] = (struct part){ all + above, whole.count - above,
		whole.level };
}

/* It recurses only into the smaller parts, and so at most 32 deep. */
static void
sort(struct part whole, uint64_t *chance)
{
	while (whole.count > 1) {
		struct part parts[3];
		int largest = 0;

		*chance = *chance * 6364136223846793005U + 1;
		divide(whole, (*chance >> 32) * whole.count >> 32, parts);
		for (int i = 1; i < 3; i++)
			if (parts[i].count > parts[largest].count)
				largest = i;
		for (int i = 0; i < 3; i++)
			if (i != largest && parts[i].count > 1)
				sort(parts[i], chance);
		whole = parts[largest];
	}
}

/* The pivots follow from an address, so that no log can choose them. */
bool
stacks_sort(struct stacks *stacks)
{
	uint32_t count = stacks->table.row_count;
	uint64_t chance = (uintptr_t)stacks;

	if ((stacks->all = array_new(count, sizeof(struct stack))) == NULL)
		return (false);
	for (uint32_t row = 0; row < count; row++)
		stacks->all[row] = stack_in(&stacks->table, row);
	stacks->count = count;
	sort((struct part){ stacks->all, count }, &chance);
	return (true);
}
