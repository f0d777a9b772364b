/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts each path in a table, and sorts the paths into families. */
#include "libpmclog/support/array.h"

#include "tree.h"

#define NO_PARENT UINT32_MAX

/* A key of the table. */
struct step {
	uint32_t parent, frame;
};

struct path {
	struct step step;
	uint32_t row;
	uint64_t count;
};

struct builder {
	const struct frames *frames;
	const struct tree_options *task;
	uint32_t *functions;
	struct table paths;
};

/* Leaf first. Returns how many. */
static uint32_t
list_frames(const struct builder *builder, const struct stack *stack,
    uint32_t frames[PMCLOG_DEPTH_MAX])
{
	const struct tree_options *task = builder->task;
	uint32_t count = 0, leaf = stack_leaf(stack), depth = stack->depth;

	if (task->depth != 0 && task->depth < depth)
		depth = task->depth;
	frames[count++] = task->leaf_addresses ? leaf :
						 builder->functions[leaf];
	for (uint32_t i = 1; i < depth && !(task->direct_only && count > 1);
	     i++) {
		uint32_t frame = stack->frames[stack->depth - 1 - i];

		if (builder->frames->all[frame].image != NULL)
			frames[count++] = builder->functions[frame];
	}
	return (count);
}

static bool
add_stack(struct builder *builder, const struct stack *stack)
{
	const struct tree_options *task = builder->task;
	struct step step = { .parent = NO_PARENT,
		.frame = task->groups == NULL ? stack->group : 0 };
	uint32_t frames[PMCLOG_DEPTH_MAX], count;
	uint64_t weight = stack->count *
	    (task->weights == NULL ? 1 : task->weights[stack->group]);

	if ((task->groups != NULL && !task->groups[stack->group]) ||
	    (task->needs_file &&
		!frame_has_file(&builder->frames->all[stack_leaf(stack)])))
		return (true);
	count = list_frames(builder, stack, frames);
	step.parent = table_add(&builder->paths, &step, sizeof(step), weight);
	for (uint32_t i = 0; i < count && step.parent != TABLE_NO_ROW; i++) {
		step.frame = frames[task->to_callees ? count - 1 - i : i];
		step.parent = table_add(&builder->paths, &step, sizeof(step),
		    weight);
	}
	return (step.parent != TABLE_NO_ROW);
}

static int
by_family(const void *left, const void *right)
{
	const struct path *a = left, *b = right;

	if (a->step.parent != b->step.parent)
		return (COMPARE(a->step.parent, b->step.parent));
	if (a->count != b->count)
		return (COMPARE(b->count, a->count));
	return (COMPARE(a->step.frame, b->step.frame));
}

/* A parent's row precedes its children's, so it has its node before them. */
static void
link_nodes(struct node *nodes, const struct path *paths, uint32_t count,
    const struct frames *frames, uint32_t *node_of_row)
{
	for (uint32_t i = 0; i < count; i++) {
		struct node *parent;

		node_of_row[paths[i].row] = i;
		nodes[i].count = paths[i].count;
		if (paths[i].step.parent == NO_PARENT)
			continue;
		nodes[i].frame = &frames->all[paths[i].step.frame];
		parent = &nodes[node_of_row[paths[i].step.parent]];
		nodes[i].parent = parent;
		if (parent->child_count++ == 0)
			parent->children = &nodes[i];
	}
}

/* It releases the table, to make room. */
static struct node *
make_nodes(struct builder *builder, uint32_t roots)
{
	struct table *table = &builder->paths;
	uint32_t count = table->row_count, *node_of_row;
	struct path *paths = array_new(count, sizeof(*paths));
	struct node *nodes = NULL;

	if (paths == NULL)
		return (NULL);
	for (uint32_t i = 0; i < count; i++)
		paths[i] = (struct path){
			.step = *(const struct step *)table_key(table, i),
			.row = i,
			.count = table->rows[i].count
		};
	table_release(table);
	qsort(paths + roots, count - roots, sizeof(*paths), by_family);
	if ((node_of_row = array_new(count, sizeof(uint32_t))) != NULL &&
	    (nodes = array_new(count, sizeof(*nodes))) != NULL)
		link_nodes(nodes, paths, count, builder->frames, node_of_row);
	free(node_of_row);
	free(paths);
	return (nodes);
}

struct node *
tree_build(const struct profile *profile, const struct tree_options *task)
{
	struct builder builder = { .frames = &profile->frames,
		.task = task,
		.functions = frames_functions(&profile->frames) };
	uint32_t roots = task->groups == NULL ? profile->labels.row_count : 1;
	bool ok = builder.functions != NULL;
	struct node *nodes;

	for (uint32_t i = 0; ok && i < roots; i++)
		ok = table_add(&builder.paths,
			 &(struct step){ .parent = NO_PARENT, .frame = i },
			 sizeof(struct step), 0) != TABLE_NO_ROW;
	for (size_t i = 0; ok && i < profile->stacks.count; i++)
		ok = add_stack(&builder, &profile->stacks.all[i]);
	nodes = ok ? make_nodes(&builder, roots) : NULL;
	table_release(&builder.paths);
	free(builder.functions);
	return (nodes);
}
