/* SPDX-License-Identifier: BSD-2-Clause */
/* Folded stacks: one to a line, root first, as flame graph tools take them. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "tools/formats/digits.h"
#include "tools/formats/escaped_names.h"
#include "tools/formats/formats.h"
#include "tools/report/report.h"

/* Returns frame -> the first with its name, to free; or NULL. */
static uint32_t *
first_namesakes(const struct frames *frames)
{
	uint32_t *first = array_new(frames->count, sizeof(*first));

	for (size_t i = 1; first != NULL && i < frames->count; i++)
		first[i] = strcmp(frames->all[i - 1].name,
			       frames->all[i].name) == 0 ?
		    first[i - 1] :
		    i;
	return (first);
}

static bool
is_renumbered(const struct stack *stack, const uint32_t *first)
{
	for (uint32_t i = 0; i < stack->depth; i++)
		if (first[stack->frames[i]] != stack->frames[i])
			return (true);
	return (false);
}

/*
 * Moves the stacks that have a later namesake from `all` to `moved`,
 * renumbered.
 */
static bool
move_namesakes(struct stacks *moved, struct stacks *all, const uint32_t *first,
    unsigned jobs)
{
	struct stacks some = { .all = NULL };
	size_t kept = 0;
	bool ok = true;

	for (size_t i = 0; ok && i < all->count; i++) {
		if (is_renumbered(&all->all[i], first))
			ok = ARRAY_ADD(some.all, some.count, &all->all[i]);
		else
			all->all[kept++] = all->all[i];
	}
	all->count = kept;
	ok = ok && stacks_add(moved, &some, first, NULL) &&
	    stacks_sort(moved, jobs);
	free(some.all);
	return (ok);
}

/*
 * `all` has room for `moved`. Both are sorted, and are merged from their ends.
 */
static void
merge_back(struct stacks *all, const struct stacks *moved)
{
	size_t old = all->count, end = old + moved->count, at = end;

	for (size_t new = moved->count; new > 0;) {
		int order = old == 0 ?
		    -1 :
		    stacks_compare(&all->all[old - 1], &moved->all[new - 1]);
		struct stack next = order > 0 ? all->all[--old] :
						moved->all[--new];

		if (order == 0)
			next.count += all->all[--old].count;
		all->all[--at] = next;
	}
	memmove(all->all + old, all->all + at, (end - at) * sizeof(*all->all));
	all->count = old + end - at;
}

/*
 * A line shows only names, so functions of one name are one here. `lines` gets
 * the stacks to write, which point into the report and into `moved`.
 */
static bool
merge_namesakes(struct stacks *lines, struct stacks *moved,
    const struct profile *profile, unsigned jobs)
{
	uint32_t *first = first_namesakes(&profile->frames);
	bool ok;

	lines->count = profile->stacks.count;
	lines->all = array_new(lines->count, sizeof(*lines->all));
	for (size_t i = 0; lines->all != NULL && i < lines->count; i++)
		lines->all[i] = profile->stacks.all[i];
	if ((ok = first != NULL && lines->all != NULL &&
		    move_namesakes(moved, lines, first, jobs)))
		merge_back(lines, moved);
	free(first);
	return (ok);
}

static void
put_frames(struct outbuf *out, const struct escaped_names *names,
    const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		if (i > 0)
			OUTBUF_PUT(out, ";");
		escaped_names_put(out, names, stack->frames[i]);
	}
}

static void
put_count(struct outbuf *out, uint64_t count)
{
	OUTBUF_PUT(out, " ");
	outbuf_unsigned(out, count);
}

/* Brings the base's counts to the scale of the new logs. */
struct scaler {
	double scale;
	double
	    remainder; /* of rounding, carried on so that the sums stay true */
};

static uint64_t
scaled(struct scaler *scaler, uint64_t count)
{
	double exact = (double)count * scaler->scale + scaler->remainder;
	double rounded = fmin(fmax(round(exact), 0), 0x1p63);

	if (scaler->scale == 1 || count == 0)
		return (count);
	scaler->remainder = exact - rounded;
	return ((uint64_t)rounded);
}

/* Unless shares were asked for, they are left to the reader to work out. */
static double
scale_for(const struct report *report)
{
	return (report->comparison.measure == MEASURE_SHARE &&
		    report->options->measure == MEASURE_DEFAULT ?
		1 :
		base_scale(report));
}

/* Each stack of either series, with the base's count and then the other. */
static void
put_pairs(struct outbuf *out, const struct escaped_names *names,
    const struct stacks *stacks, struct scaler scaler)
{
	for (size_t i = 0; i < stacks->count && out->error == 0; i++) {
		const struct stack *stack = &stacks->all[i];
		const struct stack *twin = stacks_find(stacks,
		    (struct stack){ .frames = stack->frames,
			.depth = stack->depth,
			.group = !stack->group });
		uint64_t counts[2] = { 0 };

		if (stack->group == 1 && twin != NULL)
			continue;
		counts[stack->group != 0] = stack->count;
		if (twin != NULL)
			counts[1] = twin->count;
		put_frames(out, names, stack);
		put_count(out, scaled(&scaler, counts[1]));
		put_count(out, counts[0]);
		OUTBUF_PUT(out, "\n");
	}
}

static void
put_lines(struct outbuf *out, const struct escaped_names *names,
    const struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->count && out->error == 0; i++) {
		put_frames(out, names, &stacks->all[i]);
		put_count(out, stacks->all[i].count);
		OUTBUF_PUT(out, "\n");
	}
}

void
folded_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct escaped_names names;
	struct stacks lines = { 0 }, moved = { 0 };

	if (!escaped_names_build(&names, &report->profile.frames,
		DIALECT_FOLDED) ||
	    !merge_namesakes(&lines, &moved, &report->profile, view->jobs))
		outbuf_fail(out, ENOMEM);
	else if (report_is_paired(report))
		put_pairs(out, &names, &lines,
		    (struct scaler){ .scale = scale_for(report) });
	else
		put_lines(out, &names, &lines);
	stacks_release(&lines);
	stacks_release(&moved);
	escaped_names_release(&names);
}
