/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Sorts the paths, so that each node's are a range, and then makes the nodes.
 */
#include "libpmclog/support/array.h"

#include "tree.h"

struct builder {
	const struct frames *frames;
	const struct tree_options *task;
	struct stacks paths; /* each starts next to the root */
	struct node *next;   /* the first that is not used yet */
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
	frames[count++] = task->leaf_addresses ? leaf : task->functions[leaf];
	for (uint32_t i = 1; i < depth && !(task->direct_only && count > 1);
	     i++) {
		uint32_t frame = stack->frames[stack->depth - 1 - i];

		if (builder->frames->all[frame].image != NULL)
			frames[count++] = task->functions[frame];
	}
	return (count);
}

static bool
add_stack(struct builder *builder, const struct stack *stack)
{
	const struct tree_options *task = builder->task;
	uint32_t frames[PMCLOG_DEPTH_MAX], key[1 + PMCLOG_DEPTH_MAX], count;
	uint64_t weight = stack->count *
	    (task->weights == NULL ? 1 : task->weights[stack->group]);

	if ((task->groups != NULL && !task->groups[stack->group]) ||
	    (task->needs_file &&
		!frame_has_file(&builder->frames->all[stack_leaf(stack)])))
		return (true);
	count = list_frames(builder, stack, frames);
	key[0] = 0;
	for (uint32_t i = 0; i < count; i++)
		key[1 + i] = frames[task->to_callees ? count - 1 - i : i];
	return (table_add(&builder->paths.table, key,
		    (1 + count) * sizeof(*key), weight) != TABLE_NO_ROW);
}

static size_t
count_nodes(const struct stacks *paths)
{
	size_t count = 1;

	for (size_t i = 0; i < paths->count; i++)
		count += paths->all[i].depth -
		    (i == 0 ? 0 :
			      stack_shared_depth(&paths->all[i - 1],
				  &paths->all[i]));
	return (count);
}

static int
by_count(const void *left, const void *right)
{
	const struct node *a = left, *b = right;

	return (a->count != b->count ? COMPARE(b->count, a->count) :
				       COMPARE(a->frame, b->frame));
}

/* `paths` are those through `node`, which has `depth` frames. */
static void
add_children(struct builder *builder, struct node *node,
    struct stack_range paths, uint32_t depth)
{
	const struct frame *frames = builder->frames->all;
	struct node *children = builder->next;
	uint32_t count = 0;

	for (size_t i = 0; i < paths.count; i++) {
		const struct stack *path = &paths.all[i];

		if (path->depth == depth)
			continue;
		if (count == 0 ||
		    children[count - 1].frame != &frames[path->frames[depth]])
			children[count++] = (struct node){ .parent = node,
				.frame = &frames[path->frames[depth]] };
		children[count - 1].count += path->count;
	}
	if (count > 1)
		qsort(children, count, sizeof(*children), by_count);
	node->children = children;
	node->child_count = count;
	builder->next += count;
	for (uint32_t i = 0; i < count; i++)
		add_children(builder, &children[i],
		    stacks_through(paths, depth, children[i].frame - frames),
		    depth + 1);
}

struct node *
tree_build(const struct frames *frames, const struct tree_options *task)
{
	struct builder builder = { .frames = frames, .task = task };
	struct stacks *paths = &builder.paths;
	struct node *root = NULL;
	bool ok = true;

	for (size_t i = 0; ok && i < task->stacks.count; i++)
		ok = add_stack(&builder, &task->stacks.all[i]);
	if (ok && stacks_sort(paths, 1) &&
	    (root = reallocarray(NULL, count_nodes(paths), sizeof(*root))) !=
		NULL) {
		*root = (struct node){ .frame = NULL };
		builder.next = root + 1;
		add_children(&builder, root,
		    (struct stack_range){ .all = paths->all,
			.count = paths->count },
		    0);
		for (uint32_t i = 0; i < root->child_count; i++)
			root->count += root->children[i].count;
	}
	stacks_release(paths);
	return (root);
}
