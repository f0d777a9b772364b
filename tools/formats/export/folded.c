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

/*
 * A line shows only names, so functions of one name are one here. merged stays
 * empty if there are none.
 */
static bool
merge_namesakes(struct stacks *merged, const struct report *report,
    unsigned jobs)
{
	const struct frame *frames = report->profile.frames.all;
	size_t count = report->profile.frames.count;
	uint32_t *first = array_new(count, sizeof(*first));
	bool any = false, ok = first != NULL;

	for (size_t i = 0; ok && i < count; i++) {
		bool same = i > 0 &&
		    strcmp(frames[i - 1].name, frames[i].name) == 0;

		first[i] = same ? first[i - 1] : i;
		any |= same;
	}
	if (any)
		ok = stacks_add(merged, &report->profile.stacks, first, NULL) &&
		    stacks_sort(merged, jobs);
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
	struct stacks merged = { 0 };

	if (!escaped_names_build(&names, &report->profile.frames,
		DIALECT_FOLDED) ||
	    !merge_namesakes(&merged, report, view->jobs))
		outbuf_fail(out, ENOMEM);
	else if (report_is_paired(report))
		put_pairs(out, &names,
		    merged.count > 0 ? &merged : &report->profile.stacks,
		    (struct scaler){ .scale = scale_for(report) });
	else
		put_lines(out, &names,
		    merged.count > 0 ? &merged : &report->profile.stacks);
	stacks_release(&merged);
	escaped_names_release(&names);
}
