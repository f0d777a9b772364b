/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Call trees as text: of all samples, or of the callers and callees of a
 * function.
 */
#include <errno.h>

#include "libpmclog/support/array.h"
#include "tools/formats/caption.h"
#include "tools/formats/columns.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"

#include "sections.h"

/*
 * Sorted stacks as a tree of text, heaviest first. A frame with no sibling
 * stays in its parent's column, so that deep stacks fit a terminal.
 */

/*
 * Which rows have self samples. Any other value is the index of those frames.
 */
#define SELF_AT_ENDS UINT32_MAX
#define SELF_NOWHERE (UINT32_MAX - 1)

struct branches {
	const struct columns *columns;
	const struct frames *frames;
	uint32_t self_at;
	uint64_t whole; /* of which a row needs the view's threshold */
	const char *indent;
	uint64_t selves; /* gets the sum of those that were written */
};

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
	columns_put_name(branches->columns, frame,
	    2 * (size_t)cell_width(branches->columns) +
		strlen(branches->indent) + STEP * (size_t)branch->forks);
	describe_namesake(out, DIALECT_TERMINAL, branches->frames, frame);
	if (inference_of(frame) != NULL)
		outbuf_printf(out, " (%s)", inference_of(frame));
	outbuf_puts(out, "\n");
}

/* A stack may be empty. */
static void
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

void
tree_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct columns columns = columns_start(out, report, view);
	const struct report_options *options = report->options;
	uint64_t total = report->series->total;
	struct branches branches = { .columns = &columns,
		.frames = &report->profile.frames,
		.self_at = options->reversed ? options->label_count :
					       SELF_AT_ENDS,
		.whole = total,
		.indent = "" };

	columns_paint(&columns, PAINT_BOLD);
	columns_put_heading(&columns);
	outbuf_printf(out, "function, and below it its %s",
	    options->reversed ? "callers" : "callees");
	columns_paint(&columns, PAINT_OFF);
	outbuf_puts(out, "\n");
	branches_put(&branches, stacks_of_group(&report->profile.stacks, 0));
	if (branches.selves == total)
		return;
	cell_put(&columns, total - branches.selves);
	cell_put_words(&columns, "-", "-");
	outbuf_printf(out, "[in branches of less than %g%%]\n",
	    view->threshold);
}

/*
 * Who calls a function, and what it calls. Under recursion the callers start at
 * its innermost frame and the callees at its outermost, so that each tree has
 * every sample once and hides no call.
 */

/* Both fill in the frames that follow the function, and return how many. */
typedef size_t cut_function(const struct stack *, uint32_t function,
    uint32_t *);

static size_t
callers_in(const struct stack *stack, uint32_t function, uint32_t *frames)
{
	size_t at = stack->depth - 1, count = 0;

	while (stack->frames[at] != function)
		at--;
	while (at > 0)
		frames[count++] = stack->frames[--at];
	return (count);
}

static size_t
callees_in(const struct stack *stack, uint32_t function, uint32_t *frames)
{
	size_t at = 0;

	while (stack->frames[at++] != function)
		;
	memcpy(frames, stack->frames + at,
	    (stack->depth - at) * sizeof(*frames));
	return (stack->depth - at);
}

static bool
cut_all(struct stacks *stacks, const struct match *subject, cut_function *cut)
{
	uint32_t *key = array_new(1 + STACK_DEPTH_MAX, sizeof(*key));
	bool ok = key != NULL;

	for (size_t i = 0; ok && i < subject->stack_count; i++) {
		size_t depth = cut(&subject->stacks[i], subject->first,
		    key + 1);

		ok = depth == 0 ||
		    table_add(&stacks->table, key, (1 + depth) * sizeof(*key),
			subject->stacks[i].count) != TABLE_NO_ROW;
	}
	free(key);
	return (ok && stacks_sort(stacks, 1));
}

static void
put_tree(struct branches branches, const struct match *subject,
    cut_function *cut, const char *heading)
{
	struct outbuf *out = branches.columns->out;
	struct stacks stacks = { 0 };

	if (cut_all(&stacks, subject, cut)) {
		section_start_remark(branches.columns);
		outbuf_printf(out, "%s:%s\n", heading,
		    stacks.count == 0 ? " none sampled" : "");
		branches_put(&branches, stacks_of_group(&stacks, 0));
	} else {
		outbuf_fail(out, ENOMEM);
	}
	stacks_release(&stacks);
}

static void
put_section(const struct columns *columns, const struct report *report,
    const struct match *subject, void *context)
{
	struct branches branches = { .columns = columns,
		.frames = &report->profile.frames,
		.self_at = SELF_NOWHERE,
		.whole = subject->score.total,
		.indent = "  " };

	(void)context;
	put_tree(branches, subject, callers_in, "callers");
	branches.self_at = SELF_AT_ENDS;
	put_tree(branches, subject, callees_in, "callees");
}

void
callers_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	sections_put(out, report, view, put_section, NULL);
}
