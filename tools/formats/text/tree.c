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

/* Arrays of two are by side: the logs that are shown, and any base. */
struct branches {
	const struct columns *columns;
	const struct frames *frames;
	bool has_own_stacks; /* and not the report's */
	uint32_t self_at;
	uint64_t wholes[2]; /* of which a row needs the view's threshold */
	const char *indent;
	uint64_t selves[2]; /* get the sums of those that were written */
};

#define STEP 3 /* columns for each fork */

struct branch {
	struct stack_range runs[2];
	uint64_t counts[2];
	double share; /* of its whole, on the side where that is larger */
	uint32_t frame;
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

	if (a->share != b->share)
		return (COMPARE(a->share, b->share));
	return (COMPARE(b->frame, a->frame));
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

static void
skip_stacks(struct stack_range *run, size_t count)
{
	if (count > 0)
		*run = (struct stack_range){ .all = run->all + count,
			.count = run->count - count };
}

/* Takes the first branch at `index` off `runs`, of which one is not empty. */
static struct branch
take_branch(const struct branches *branches, struct stack_range runs[2],
    uint32_t index)
{
	struct branch branch = { .frame = UINT32_MAX, .index = index };

	for (int side = 0; side < 2; side++)
		if (runs[side].count > 0)
			branch.frame = MIN(branch.frame,
			    runs[side].all->frames[index]);
	for (int side = 0; side < 2; side++) {
		if (runs[side].count == 0)
			continue;
		branch.runs[side] = stacks_through(runs[side], index,
		    branch.frame);
		for (size_t i = 0; i < branch.runs[side].count; i++)
			branch.counts[side] += branch.runs[side].all[i].count;
		skip_stacks(&runs[side], branch.runs[side].count);
		branch.share = MAX(branch.share,
		    100 * (double)branch.counts[side] /
			(double)MAX(branches->wholes[side], 1));
	}
	return (branch);
}

/* The stack of `run` that ends before `index`, if there is one. */
static struct stack_range
ending_in(struct stack_range run, uint32_t index)
{
	run.count = run.count > 0 && run.all->depth == index;
	return (run);
}

/* Those of stacks that agree up to an index. */
static bool
push_children(struct walk *walk, const struct stack_range parents[2],
    uint32_t index, uint32_t forks)
{
	struct stack_range runs[2] = { parents[0], parents[1] };
	size_t first = walk->count, count;

	for (int side = 0; side < 2; side++)
		skip_stacks(&runs[side], ending_in(runs[side], index).count);
	while (runs[0].count + runs[1].count > 0) {
		struct branch child = take_branch(walk->branches, runs, index);

		child.forks = forks;
		if (child.share >= walk->branches->columns->view->threshold &&
		    !push(walk, child))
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

/* The stacks whose samples are the branch's own. */
static struct stack_range
own_stacks(const struct branches *branches, const struct branch *branch,
    int side)
{
	if (branches->self_at == SELF_AT_ENDS)
		return (ending_in(branch->runs[side], branch->index + 1));
	return (branches->self_at == branch->index ? branch->runs[side] :
						     (struct stack_range){ 0 });
}

static struct figures
figures_of_branch(const struct branches *branches, const struct branch *branch)
{
	const struct report *report = branches->columns->report;
	struct stack_range own[2];
	struct score scores[2];
	struct figures figures;

	for (int side = 0; side < 2; side++) {
		own[side] = own_stacks(branches, branch, side);
		scores[side] = (struct score){ .total = branch->counts[side] };
		for (size_t i = 0; i < own[side].count; i++)
			scores[side].self += own[side].all[i].count;
	}
	figures = figures_of(report, scores[0], scores[1]);
	if (report_has_base(report) && !branches->has_own_stacks) {
		figures.self = change_of_stacks(report, own[0], own[1]);
		figures.total = change_of_stacks(report, branch->runs[0],
		    branch->runs[1]);
	}
	return (figures);
}

static void
put_row(struct walk *walk, const struct branch *branch)
{
	struct branches *branches = walk->branches;
	struct outbuf *out = branches->columns->out;
	const struct frame *frame = &branches->frames->all[branch->frame];
	struct figures figures = figures_of_branch(branches, branch);
	size_t size = STEP * (size_t)(branch->forks - branch->has_siblings);

	for (int side = 0; side < 2; side++)
		branches->selves[side] += figures.scores[side].self;
	columns_put_figures(branches->columns, &figures);
	outbuf_puts(out, branches->indent);
	outbuf_put(out, walk->guides, size);
	if (branch->has_siblings) {
		outbuf_puts(out, branch->is_last ? "`- " : "|- ");
		memset(walk->guides + size, ' ', STEP);
		walk->guides[size] = branch->is_last ? ' ' : '|';
	}
	columns_put_name(branches->columns, frame,
	    columns_width(branches->columns) + strlen(branches->indent) +
		STEP * (size_t)branch->forks);
	if (inference_of(frame) != NULL)
		outbuf_printf(out, " (%s)", inference_of(frame));
	outbuf_puts(out, "\n");
}

/* A stack may be empty. */
static void
branches_put(struct branches *branches, const struct stacks *stacks)
{
	const struct stack_range runs[] = { stacks_of_group(stacks, 0),
		stacks_of_group(stacks, 1) };
	struct walk walk = { .branches = branches,
		.guides = malloc(STEP * STACK_DEPTH_MAX) };
	struct outbuf *out = branches->columns->out;
	bool ok = walk.guides != NULL && push_children(&walk, runs, 0, 0);

	while (ok && walk.count > 0 && out->error == 0) {
		struct branch branch = walk.waiting[--walk.count];

		put_row(&walk, &branch);
		ok = push_children(&walk, branch.runs, branch.index + 1,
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
	uint64_t rest[2];
	struct branches branches = { .columns = &columns,
		.frames = &report->profile.frames,
		.self_at = options->reversed ? options->label_count :
					       SELF_AT_ENDS,
		.wholes = { report->series[0].total, report->series[1].total },
		.indent = "" };

	columns_paint(&columns, PAINT_BOLD);
	columns_put_heading(&columns);
	outbuf_printf(out, "function, and below it its %s",
	    options->reversed ? "callers" : "callees");
	columns_paint(&columns, PAINT_OFF);
	outbuf_puts(out, "\n");
	branches_put(&branches, &report->profile.stacks);
	for (int side = 0; side < 2; side++)
		rest[side] = branches.wholes[side] - branches.selves[side];
	if (rest[0] + rest[1] > 0) {
		columns_put_rest(&columns, rest,
		    figures_of(report, (struct score){ .self = rest[0] },
			(struct score){ .self = rest[1] })
			.self);
		outbuf_printf(out, "[in branches of less than %g%%]\n",
		    view->threshold);
	}
	columns_put_footer(&columns);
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

		key[0] = subject->stacks[i].group;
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
		branches_put(&branches, &stacks);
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
		.has_own_stacks = true,
		.wholes = { match_score(subject, 0).total,
		    match_score(subject, 1).total },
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
