/* Merges stacks, and finds them once they are sorted. */
#include "libpmclog/support/array.h"

#include "stacks.h"

/* A batch ends when half of this is used, so the next key always fits. */
#define KEYS_ROOM (2 * (1 + STACK_DEPTH_MAX))

bool
stacks_add(struct stacks *stacks, const struct table *table,
    const uint32_t *frames, const uint32_t *groups)
{
	uint32_t *keys = reallocarray(NULL, KEYS_ROOM, sizeof(*keys)),
		 *end = keys;
	struct table_entry entries[TABLE_BATCH];
	bool ok = keys != NULL;
	size_t count = 0;

	for (uint32_t row = 0; ok && row < table->row_count; row++) {
		struct stack stack = stack_in(table, row);

		entries[count++] = (struct table_entry){ .key = end,
			.size = table->rows[row].size,
			.count = stack.count };
		*end++ = groups == NULL ? stack.group : groups[stack.group];
		for (uint32_t i = 0; i < stack.depth; i++)
			*end++ = frames[stack.frames[i]];
		if (count < TABLE_BATCH && end <= keys + KEYS_ROOM / 2 &&
		    row + 1 < table->row_count)
			continue;
		ok = table_add_all(&stacks->table, entries, count);
		end = keys;
		count = 0;
	}
	free(keys);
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
	return ((struct stack_run){ .all = stacks->all + first,
	    .count = end - first });
}

struct stack_run
stacks_through(struct stack_run run, uint32_t index, uint32_t frame)
{
	const struct stack *all = run.all;
	size_t first, end;

	BISECT(first, 0, run.count,
	    all[first].depth <= index || all[first].frames[index] < frame);
	BISECT(end, first, run.count, all[end].frames[index] == frame);
	return ((struct stack_run){ .all = all + first, .count = end - first });
}

void
stacks_release(struct stacks *stacks)
{
	table_release(&stacks->table);
	free(stacks->all);
}
