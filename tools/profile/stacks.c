/* Merges stacks, and finds them once they are sorted. */
#include "compat/array.h"

#include "stacks.h"

bool
stacks_add(struct stacks *stacks, const struct table *table,
    const uint32_t *frames, const uint32_t *groups)
{
	uint32_t *key = reallocarray(NULL, 1 + STACK_DEPTH_MAX, sizeof(*key));
	bool ok = key != NULL;

	for (uint32_t row = 0; ok && row < table->row_count; row++) {
		struct stack stack = stack_in(table, row);
		uint32_t *end = key;

		*end++ = groups == NULL ? stack.group : groups[stack.group];
		for (uint32_t i = 0; i < stack.depth; i++)
			*end++ = frames[stack.frames[i]];
		ok = table_add(&stacks->table, key, (end - key) * sizeof(*key),
			 stack.count) != TABLE_NO_ROW;
	}
	free(key);
	return (ok);
}

static int
by_frames(const void *left, const void *right)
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
stacks_find(const struct stacks *stacks, struct stack stack)
{
	return (bsearch(&stack, stacks->all, stacks->count, sizeof(stack),
	    by_frames));
}

struct stack_run
stacks_of_group(const struct stacks *stacks, uint32_t group)
{
	size_t first, end;

	BISECT(first, 0, stacks->count, stacks->all[first].group < group);
	BISECT(end, first, stacks->count, stacks->all[end].group == group);
	return ((struct stack_run){ stacks->all + first, end - first });
}

struct stack_run
stacks_through(struct stack_run run, uint32_t index, uint32_t frame)
{
	const struct stack *all = run.all;
	size_t first, end;

	BISECT(first, 0, run.count,
	    all[first].depth <= index || all[first].frames[index] < frame);
	BISECT(end, first, run.count, all[end].frames[index] == frame);
	return ((struct stack_run){ all + first, end - first });
}

void
stacks_release(struct stacks *stacks)
{
	table_release(&stacks->table);
	free(stacks->all);
}
