/* Folded stacks: one to a line, root first, as flame graph tools take them. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "tools/report/change.h"

#include "tools/formats/digits.h"
#include "tools/formats/escape.h"
#include "tools/formats/formats.h"

/* Each frame's name is escaped once, and ends in a semicolon. */
struct labels {
	struct text text;
	size_t *starts; /* and then the end of the last */
};

static bool
make_labels(struct labels *labels, const struct frames *frames)
{
	if ((labels->starts = array_new(frames->count + 1, sizeof(size_t))) ==
	    NULL)
		return (false);
	for (size_t i = 0; i < frames->count; i++) {
		text_escape(&labels->text, DIALECT_FOLDED, frames->all[i].name);
		text_puts(&labels->text, ";");
		labels->starts[i + 1] = labels->text.size;
	}
	return (labels->text.error == 0);
}

/*
 * A line shows only names, so functions of one name are one here. merged stays
 * empty if there are none.
 */
static bool
merge_namesakes(struct stacks *merged, const struct study *study, unsigned jobs)
{
	const struct frame *frames = study->frames.all;
	size_t count = study->frames.count;
	uint32_t *first = array_new(count, sizeof(*first));
	bool any = false, ok = first != NULL;

	for (size_t i = 0; ok && i < count; i++) {
		bool same = i > 0 &&
		    strcmp(frames[i - 1].name, frames[i].name) == 0;

		first[i] = same ? first[i - 1] : i;
		any |= same;
	}
	if (any)
		ok = stacks_add(merged, &study->stacks.table, first, NULL) &&
		    stacks_sort(merged, jobs);
	free(first);
	return (ok);
}

static void
put_frames(struct text *out, const struct labels *labels,
    const struct stack *stack)
{
	for (uint32_t i = 0; i < stack->depth; i++) {
		const size_t *start = &labels->starts[stack->frames[i]];

		text_put(out, labels->text.bytes + start[0],
		    start[1] - start[0] - (i == stack->depth - 1));
	}
}

static void
put_count(struct text *out, uint64_t count)
{
	TEXT_PUT(out, " ");
	text_unsigned(out, count);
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
scale_for(const struct study *study)
{
	return (study->comparison.measure == MEASURE_SHARE &&
		    study->shape->measure == MEASURE_DEFAULT ?
		1 :
		base_scale(study));
}

/* Each stack of either series, with the base's count and then the other. */
static void
put_pairs(struct text *out, const struct labels *labels,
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
		put_frames(out, labels, stack);
		put_count(out, scaled(&scaler, counts[1]));
		put_count(out, counts[0]);
		TEXT_PUT(out, "\n");
	}
}

static void
put_lines(struct text *out, const struct labels *labels,
    const struct stacks *stacks)
{
	for (size_t i = 0; i < stacks->count && out->error == 0; i++) {
		put_frames(out, labels, &stacks->all[i]);
		put_count(out, stacks->all[i].count);
		TEXT_PUT(out, "\n");
	}
}

void
folded_show(struct text *out, const struct study *study,
    const struct view *view)
{
	struct labels labels = { .text = { .fd = TEXT_IN_MEMORY } };
	struct stacks merged = { 0 };

	if (!make_labels(&labels, &study->frames) ||
	    !merge_namesakes(&merged, study, view->jobs))
		text_fail(out, ENOMEM);
	else if (study_is_paired(study))
		put_pairs(out, &labels,
		    merged.count > 0 ? &merged : &study->stacks,
		    (struct scaler){ .scale = scale_for(study) });
	else
		put_lines(out, &labels,
		    merged.count > 0 ? &merged : &study->stacks);
	stacks_release(&merged);
	free(labels.text.bytes);
	free(labels.starts);
}
