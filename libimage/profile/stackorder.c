/*
 * Sorts stacks by a three-way radix quicksort. Stacks share long beginnings,
 * which it looks at once for each stack and not in every comparison.
 */
#include "libpmclog/support/array.h"
#include "libpmclog/support/thread_pool.h"

#include "stacks.h"

/* Some stacks that agree before a level: 0 is the group, and 1 the root. */
struct part {
	struct stack *all;
	size_t count;
	uint32_t level;
};

#define ENDED 0

/* Fewer stacks are not worth a thread, and more parts not the dividing. */
#define SHARED_LEAST 10000
#define SHARED_PARTS 32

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
divide(struct part whole, uint64_t *chance, struct part parts[3])
{
	struct stack *all = whole.all;
	size_t below = 0, above = whole.count;
	uint64_t pivot;

	*chance = *chance * 6364136223846793005U + 1;
	pivot = digit_of(&all[(*chance >> 32) * whole.count >> 32],
	    whole.level);
	for (size_t at = 0; at < above;) {
		uint64_t digit = digit_of(&all[at], whole.level);

		if (digit < pivot)
			swap(&all[below++], &all[at++]);
		else if (digit > pivot)
			swap(&all[--above], &all[at]);
		else
			at++;
	}
	parts[0] = (struct part){ .all = all,
		.count = below,
		.level = whole.level };
	parts[1] = (struct part){ .all = all + below,
		.count = pivot == ENDED ? 0 : above - below,
		.level = whole.level + 1 };
	parts[2] = (struct part){ .all = all + above,
		.count = whole.count - above,
		.level = whole.level };
}

/* It recurses only into the smaller parts, and so at most 32 deep. */
static void
sort(struct part whole, uint64_t *chance)
{
	while (whole.count > 1) {
		struct part parts[3];
		int largest = 0;

		divide(whole, chance, parts);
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
static bool
sort_piece(void *parts, size_t index)
{
	uint64_t chance = (uintptr_t)parts;

	sort(((struct part *)parts)[index], &chance);
	return (true);
}

static int
by_falling_count(const void *left, const void *right)
{
	const struct part *a = left, *b = right;

	return (COMPARE(b->count, a->count));
}

/* The largest part is divided until there are enough to share. */
static void
sort_on(struct part whole, unsigned threads)
{
	struct part parts[SHARED_PARTS + 2] = { whole };
	uint64_t chance = (uintptr_t)parts;
	size_t count = 1;

	while (count < SHARED_PARTS && parts[0].count >= SHARED_LEAST &&
	    parts[0].count > whole.count / 4) {
		divide(parts[0], &chance, &parts[count]);
		parts[0] = parts[count + 2];
		count += 2;
		qsort(parts, count, sizeof(*parts), by_falling_count);
		while (parts[count - 1].count == 0 && count > 1)
			count--;
	}
	parallel_for(count, threads, sort_piece, parts);
}

bool
stacks_sort(struct stacks *stacks, unsigned threads)
{
	uint32_t count = stacks->table.row_count;

	if ((stacks->all = array_new(count, sizeof(struct stack))) == NULL)
		return (false);
	for (uint32_t row = 0; row < count; row++)
		stacks->all[row] = stack_in(&stacks->table, row);
	stacks->count = count;
	sort_on((struct part){ .all = stacks->all, .count = count }, threads);
	return (true);
}
