/* Merges and sorts stacks. */
#include "compat/array.h"

#include "stacks.h"

static struct stack
stack_in(const struct table *table, uint32_t row)
{
	return ((struct stack){ table_key(table, row),
	    table->rows[row].size / sizeof(uint32_t), table->rows[row].count });
}

bool
stacks_add(struct stacks *stacks, const struct table *table,
    const struct frame_run *runs)
{
	uint32_t *frames = reallocarray(NULL, STACK_DEPTH_MAX, sizeof(*frames));
	bool ok = frames != NULL;

	for (uint32_t row = 0; ok && row < table->row_count; row++) {
		struct stack stack = stack_in(table, row);
		size_t depth = 0;

		for (uint32_t i = 0; i < stack.depth; i++) {
			const struct frame_run *run = &runs[stack.frames[i]];

			for (uint32_t j = 0; j < run->count; j++)
				frames[depth++] = run->frames[j];
		}
		ok = table_add(&stacks->table, frames, depth * sizeof(*frames),
			 stack.count) != TABLE_NO_ROW;
	}
	free(frames);
	return (ok);
}

static int
by_frames(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	for (uint32_t i = 0; i < a->depth && i < b->depth; i++)
		if (a->frames[i] != b->frames[i])
			return (COMPARE(a->frames[i], b->frames[i]));
	return (COMPARE(a->depth, b->depth));
}

bool
stacks_sort(struct stacks *stacks)
{
	uint32_t count = stacks->table.row_count;

	if ((stacks->all = array_new(count, sizeof(struct stack))) == NULL)
		return (false);
	for (uint32_t row = 0; row < count; row++)
		stacks->all[row] = stack_in(&stacks->table, row);
	stacks->count = count;
	qsort(stacks->all, count, sizeof(struct stack), by_frames);
	return (true);
}

void
stacks_release(struct stacks *stacks)
{
	table_release(&stacks->table);
	free(stacks->all);
}
