/* SPDX-License-Identifier: BSD-2-Clause */
/* Merges, sorts and searches stacks. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "stacks.h"

/* A batch ends when half of this is used, so the next key always fits. */
#define KEYS_ROOM (2 * (1 + STACK_DEPTH_MAX))

bool
stacks_add(struct stacks *stacks, const struct stacks *more,
    const uint32_t *frames, const uint32_t *groups)
{
	uint32_t *keys = reallocarray(NULL, KEYS_ROOM, sizeof(*keys)),
		 *end = keys;
	struct table_entry entries[TABLE_BATCH];
	bool ok = keys != NULL;
	size_t count = 0;

	for (size_t at = 0; ok && at < more->count; at++) {
		struct stack stack = more->all[at];

		entries[count++] = (struct table_entry){ .key = end,
			.size = (1 + stack.depth) * sizeof(*end),
			.count = stack.count };
		*end++ = groups == NULL ? stack.group : groups[stack.group];
		for (uint32_t i = 0; i < stack.depth; i++)
			*end++ = frames[stack.frames[i]];
		if (count < TABLE_BATCH && end <= keys + KEYS_ROOM / 2 &&
		    at + 1 < more->count)
			continue;
		ok = table_add_all(&stacks->table, entries, count);
		end = keys;
		count = 0;
	}
	free(keys);
	return (ok);
}

int
stacks_compare(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	if (a->group != b->group)
		return (COMPARE(a->group, b->group));
	for (uint32_t i = 0; i < a->depth && i < b->depth; i++)
		if (a->frames[i] != b->frames[i])
			return (COMPARE(a->frames[i], b->frames[i]));
	return (COMPARE(a->depth, b->depth));
}

const struct stack *
stacks_find(const struct stacks *stacks, struct stack key)
{
	return (bsearch(&key, stacks->all, stacks->count, sizeof(key),
	    stacks_compare));
}

struct stack_range
stacks_of_group(const struct stacks *stacks, uint32_t group)
{
	size_t first, end;

	BISECT(first, 0, stacks->count, stacks->all[first].group < group);
	BISECT(end, first, stacks->count, stacks->all[end].group == group);
	return ((struct stack_range){ .all = stacks->all + first,
	    .count = end - first });
}

struct stack_range
stacks_through(struct stack_range range, uint32_t index, uint32_t frame)
{
	const struct stack *all = range.all;
	size_t first, end;

	BISECT(first, 0, range.count,
	    all[first].depth <= index || all[first].frames[index] < frame);
	BISECT(end, first, range.count, all[end].frames[index] == frame);
	return ((struct stack_range){ .all = all + first,
	    .count = end - first });
}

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
scores_count(struct stack_range run, const uint32_t *numbers, size_t count)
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

int
compare_scores(struct score a, struct score b)
{
	return (a.self != b.self ? COMPARE(b.self, a.self) :
				   COMPARE(b.total, a.total));
}

void
stacks_release(struct stacks *stacks)
{
	table_release(&stacks->table);
	free(stacks->all);
}

/*
 * The sort is a three-way radix quicksort, which reads the long prefixes that
 * stacks share only once. A partition's stacks agree before its level, where 0
 * is the group and 1 the root.
 */
struct partition {
	struct stack *all;
	size_t count;
	uint32_t level;
};

#define ENDED 0

/* The stacks that are worth a thread, and the partitions to share out. */
#define PARALLEL_MIN 10000
#define PARALLEL_PARTS 32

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

/* Splits `whole` into the stacks below, at and above a random pivot. */
static void
divide(struct partition whole, uint64_t *seed, struct partition parts[3])
{
	struct stack *all = whole.all;
	size_t below = 0, above = whole.count;
	uint64_t pivot;

	*seed = *seed * 6364136223846793005U + 1;
	pivot = digit_of(&all[(*seed >> 32) * whole.count >> 32], whole.level);
	for (size_t at = 0; at < above;) {
		uint64_t digit = digit_of(&all[at], whole.level);

		if (digit < pivot)
			swap(&all[below++], &all[at++]);
		else if (digit > pivot)
			swap(&all[--above], &all[at]);
		else
			at++;
	}
	parts[0] = (struct partition){ .all = all,
		.count = below,
		.level = whole.level };
	parts[1] = (struct partition){ .all = all + below,
		.count = pivot == ENDED ? 0 : above - below,
		.level = whole.level + 1 };
	parts[2] = (struct partition){ .all = all + above,
		.count = whole.count - above,
		.level = whole.level };
}

/* It recurses only into the smaller parts, and so at most 32 deep. */
static void
sort(struct partition whole, uint64_t *seed)
{
	while (whole.count > 1) {
		struct partition parts[3];
		int largest = 0;

		divide(whole, seed, parts);
		for (int i = 1; i < 3; i++)
			if (parts[i].count > parts[largest].count)
				largest = i;
		for (int i = 0; i < 3; i++)
			if (i != largest && parts[i].count > 1)
				sort(parts[i], seed);
		whole = parts[largest];
	}
}

/* The seed is an address, so that no log can choose the pivots. */
static bool
sort_piece(void *parts, size_t index)
{
	uint64_t seed = (uintptr_t)parts;

	sort(((struct partition *)parts)[index], &seed);
	return (true);
}

static int
by_falling_count(const void *left, const void *right)
{
	const struct partition *a = left, *b = right;

	return (COMPARE(b->count, a->count));
}

/* The largest part is divided until there are enough to share. */
static void
sort_on(struct partition whole, unsigned threads)
{
	struct partition parts[PARALLEL_PARTS + 2] = { whole };
	uint64_t seed = (uintptr_t)parts;
	size_t count = 1;

	while (count < PARALLEL_PARTS && parts[0].count >= PARALLEL_MIN &&
	    parts[0].count > whole.count / 4) {
		divide(parts[0], &seed, &parts[count]);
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
	sort_on((struct partition){ .all = stacks->all, .count = count },
	    threads);
	return (true);
}
