/* Walks without recursion, since a stack may have 65,536 frames. */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "branches.h"
#include "tools/formats/phrases.h"

#define STEP 3 /* columns for each fork */

struct branch {
	struct stack_range run;
	uint64_t count;
	uint32_t index; /* of its frame in those stacks */
	uint32_t forks; /* on the way to it, with its own */
	bool has_siblings, is_last;
};

struct walk {
	struct branches *branches;
	struct branch *waiting; /* the next is the last */
	size_t count, room;
	char *guides; /* STEP characters for each fork */
};

/* The lightest first. */
static int
by_weight(const void *left, const void *right)
{
	const struct branch *a = left, *b = right;

	if (a->count != b->count)
		return (COMPARE(a->count, b->count));
	return (COMPARE(b->run.all, a->run.all));
}

static bool
push(struct walk *walk, struct branch branch)
{
	struct branch *all = array_reserve(walk->waiting, &walk->room,
	    walk->count, sizeof(*all));

	if (all == NULL)
		return (false);
	walk->waiting = all;
	all[walk->count++] = branch;
	return (true);
}

static bool
is_heavy(const struct branches *branches, uint64_t count)
{
	return (100 * (double)count >=
	    branches->columns->view->threshold * (double)branches->whole);
}

/* Those of stacks that agree up to an index. */
static bool
push_children(struct walk *walk, struct stack_range run, uint32_t index,
    uint32_t forks)
{
	size_t first = walk->count, count;

	for (size_t at = run.count > 0 && run.all->depth == index;
	     at < run.count;) {
		struct branch child = { .run = stacks_through(run, index,
					    run.all[at].frames[index]),
			.count = 0,
			.index = index,
			.forks = forks };

		for (size_t i = 0; i < child.run.count; i++)
			child.count += run.all[at++].count;
		if (is_heavy(walk->branches, child.count) && !push(walk, child))
			return (false);
	}
	if ((count = walk->count - first) < 2)
		return (true);
	qsort(walk->waiting + first, count, sizeof(struct branch), by_weight);
	walk->waiting[first].is_last = true;
	for (size_t i = first; i < walk->count; i++) {
		walk->waiting[i].has_siblings = true;
		walk->waiting[i].forks++;
	}
	return (true);
}

static uint64_t
self_of(const struct branches *branches, const struct branch *branch)
{
	const struct stack *first = branch->run.all;

	if (branches->self_at == SELF_AT_ENDS)
		return (first->depth == branch->index + 1 ? first->count : 0);
	return (branches->self_at == branch->index ? branch->count : 0);
}

static void
put_row(struct walk *walk, const struct branch *branch)
{
	struct branches *branches = walk->branches;
	struct outbuf *out = branches->columns->out;
	const struct frame *frame =
	    &branches->frames->all[branch->run.all->frames[branch->index]];
	struct score score = { .self = self_of(branches, branch),
		.total = branch->count };
	size_t size = STEP * (size_t)(branch->forks - branch->has_siblings);

	branches->selves += score.self;
	columns_put_sparse(branches->columns, score);
	outbuf_puts(out, branches->indent);
	outbuf_put(out, walk->guides, size);
	if (branch->has_siblings) {
		outbuf_puts(out, branch->is_last ? "`- " : "|- ");
		memset(walk->guides + size, ' ', STEP);
		walk->guides[size] = branch->is_last ? ' ' : '|';
	}
	describe_frame(out, DIALECT_TERMINAL, branches->frames, frame);
	if (inference_of(frame) != NULL)
		outbuf_printf(out, " (%s)", inference_of(frame));
	outbuf_puts(out, "\n");
}

void
branches_put(struct branches *branches, struct stack_range run)
{
	struct walk walk = { .branches = branches,
		.guides = malloc(STEP * STACK_DEPTH_MAX) };
	struct outbuf *out = branches->columns->out;
	bool ok = walk.guides != NULL && push_children(&walk, run, 0, 0);

	while (ok && walk.count > 0 && out->error == 0) {
		struct branch branch = walk.waiting[--walk.count];

		put_row(&walk, &branch);
		ok = push_children(&walk, branch.run, branch.index + 1,
		    branch.forks);
	}
	if (!ok)
		outbuf_fail(out, ENOMEM);
	free(walk.waiting);
	free(walk.guides);
}
