/* Rewrites the summed stacks of a study, in one pass, as its shape asks. */
#include "libpmclog/support/array.h"

#include "libpmclog/support/bounds.h"
#include "merge_by.h"
#include "report.h"

struct arranger {
	struct report *report;
	frame_marks *marks;	       /* of the frames as they were */
	uint32_t *numbers;	       /* that those have now */
	uint32_t *labels[LABEL_KINDS]; /* of each origin */
	struct stacks stacks;
	double squares[SERIES_MAX]; /* of the samples' weights */
	bool overflows;
};

static void
find_rates(struct report *report)
{
	for (uint32_t i = 0; i < report->origins.row_count; i++) {
		const struct labels *origin = labels_at(&report->origins, i);
		struct series *series = &report->series[origin->series];

		if (report->origins.rows[i].count == 0)
			continue;
		series->has_some_rate |= origin->rate != 0;
		if (origin->rate == 0)
			series->lacks_rate = true;
		else if (series->rate == 0)
			series->rate = origin->rate;
		else if (series->rate != origin->rate)
			series->has_many_rates = true;
	}
}

/* Whether the sides' counts are compared as they are, and need one unit. */
static bool
sides_need_events(const struct report *report)
{
	const struct series *series = report->series;

	return (report->pairing == PAIRING_BASE &&
	    report->comparison.measure != MEASURE_SHARE &&
	    (series[0].rate != series[1].rate || series[0].has_many_rates ||
		series[1].has_many_rates));
}

/* Samples count alike, unless their rates differ or they are of bytes. */
static void
weigh(struct report *report)
{
	bool needs_events = sides_need_events(report);

	for (size_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];

		series->is_weighted = !series->lacks_rate &&
		    (series->is_of_bytes || series->has_many_rates ||
			needs_events);
		if (series->is_weighted)
			series->rate = 1;
		else if (series->has_many_rates || series->lacks_rate)
			series->rate = 0;
	}
}

/* Logs may be of different builds, in which only the names agree. */
static enum merge_by
merge_by_for(const struct report *report)
{
	bool compares = report->pairing == PAIRING_BASE;

	if (report->shape->grain == GRAIN_IMAGES)
		return (compares ? MERGE_BY_IMAGE_NAME : MERGE_BY_IMAGE_PATH);
	if (compares)
		return (MERGE_BY_NAME);
	return (report->sides[0].logs > 1 &&
		    report->shape->grain == GRAIN_FRAMES ?
		MERGE_BY_NAME_AND_IMAGE :
		MERGE_BY_NOTHING);
}

/* The exports that keep processes apart keep their JIT files too. */
static bool
merges_jit_code(const struct report *report)
{
	return ((report->sides[0].logs > 1 ||
		    report->pairing == PAIRING_BASE) &&
	    !report->shape->keeps_labels && report->replayable_count == 0);
}

/* Gives the frames their new numbers. */
static bool
merge_frames(struct arranger *arranger)
{
	struct report *report = arranger->report;
	struct unmatched *unmatched = &report->comparison.unmatched;
	bool compares_functions = report->pairing == PAIRING_BASE &&
	    report->shape->grain == GRAIN_FRAMES;

	if (compares_functions &&
	    !unmatched_find(unmatched, &report->frames, &report->stacks,
		&report->origins))
		return (false);
	if (merges_jit_code(report))
		frames_share_jit_image(&report->frames);
	arranger->numbers = frames_merge(&report->frames, merge_by_for(report));
	return (arranger->numbers != NULL &&
	    (!compares_functions ||
		unmatched_add_frames(unmatched, &report->frames,
		    arranger->numbers)));
}

static bool
prepare(struct arranger *arranger)
{
	struct report *report = arranger->report;
	const struct report_options *shape = report->shape;

	arranger->marks = stack_filter_mark(&shape->filter, &report->frames);
	if (arranger->marks == NULL)
		return (false);
	for (size_t i = 0; i < report->frames.count; i++)
		report->matched |= arranger->marks[i];
	if (!merge_frames(arranger))
		return (false);
	for (size_t i = 0; i < shape->label_count; i++)
		if ((arranger->labels[i] = label_frames_add(&report->frames,
			 &report->origins,
			 label_kind_mask(shape->labels[i],
			     report->pairing != PAIRING_BASE))) == NULL)
			return (false);
	return (true);
}

/* Most often nothing is asked, and the groups happen to be the series. */
static bool
can_stay(const struct report *report)
{
	const struct report_options *shape = report->shape;

	if (stack_filter_has_patterns(&shape->filter) ||
	    shape->filter.drops_idle || shape->label_count > 0 ||
	    shape->reversed || merge_by_for(report) != MERGE_BY_NOTHING ||
	    merges_jit_code(report))
		return (false);
	for (uint32_t i = 0; i < report->origins.row_count; i++)
		if (!shape->keeps_labels &&
		    (labels_at(&report->origins, i)->series != i ||
			report->series[i].is_weighted))
			return (false);
	return (true);
}

/* Returns the stack's count in its series. */
static uint64_t
book(struct arranger *arranger, const struct stack *stack)
{
	const struct labels *origin = labels_at(&arranger->report->origins,
	    stack->group);
	struct series *series = &arranger->report->series[origin->series];
	uint64_t weight = report_weight(arranger->report, origin), count;

	series->samples += stack->count;
	arranger->squares[origin->series] += (double)stack->count *
	    (double)weight * (double)weight;
	if (__builtin_mul_overflow(stack->count, weight, &count) ||
	    count > INT64_MAX - series->total)
		arranger->overflows = true;
	else
		series->total += count;
	return (count);
}

/* Adds a rewritten stack, and in a comparison keeps its count in its batch. */
static bool
add_stack(struct arranger *arranger, const uint32_t *key, size_t length,
    uint64_t count, uint32_t batch)
{
	struct comparison *comparison = &arranger->report->comparison;
	struct batch_count entry = { .batch = batch, .count = count };

	entry.stack = table_add(&arranger->stacks.table, key,
	    length * sizeof(*key), count);
	return (entry.stack != TABLE_NO_ROW &&
	    (arranger->report->pairing != PAIRING_BASE ||
		ARRAY_ADD(comparison->counts, comparison->count_count,
		    &entry)));
}

static bool
rewrite(struct arranger *arranger, const struct stack *stack, uint32_t *key)
{
	struct report *report = arranger->report;
	const struct report_options *shape = report->shape;
	const struct labels *origin = labels_at(&report->origins, stack->group);
	enum reason reason = stack_filter_judge(&shape->filter, arranger->marks,
	    stack, origin);
	uint32_t *end = key;
	uint64_t count;

	if (reason != REASON_NONE) {
		report->series[origin->series].removed[reason] += stack->count;
		return (true);
	}
	count = book(arranger, stack);
	*end++ = shape->keeps_labels ? stack->group : origin->series;
	for (size_t i = 0; i < LABEL_KINDS && arranger->labels[i] != NULL; i++)
		*end++ = arranger->labels[i][stack->group];
	for (uint32_t i = 0; i < stack->depth && shape->grain != GRAIN_LABELS;
	     i++) {
		uint32_t frame =
		    stack->frames[shape->reversed ? stack->depth - 1 - i : i];
		uint32_t number = arranger->numbers[frame];

		/* Calls within an unmatched image leave one frame. */
		if (is_hidden(arranger->marks[frame]) ||
		    (is_unmatched(&report->comparison.unmatched, number) &&
			end > key + 1 && end[-1] == number))
			continue;
		*end++ = number;
	}
	return (add_stack(arranger, key, end - key,
	    shape->keeps_labels ? stack->count : count, origin->batch));
}

static bool
rewrite_all(struct arranger *arranger)
{
	struct stacks *stacks = &arranger->report->stacks;
	uint32_t *key = array_new(1 + STACK_DEPTH_MAX, sizeof(*key));
	bool ok = key != NULL && prepare(arranger);

	for (size_t i = 0; ok && i < stacks->count; i++)
		ok = rewrite(arranger, &stacks->all[i], key);
	stacks_release(stacks);
	*stacks = arranger->stacks;
	free(key);
	free(arranger->marks);
	free(arranger->numbers);
	for (size_t i = 0; i < LABEL_KINDS; i++)
		free(arranger->labels[i]);
	return (ok && stacks_sort(stacks, 1));
}

struct pmclog_error
report_arrange(struct report *report)
{
	struct arranger arranger = { .report = report };

	find_rates(report);
	if (report->pairing == PAIRING_BASE)
		comparison_choose_measure(report);
	weigh(report);
	if (can_stay(report))
		for (size_t i = 0; i < report->stacks.count; i++)
			book(&arranger, &report->stacks.all[i]);
	else if (!rewrite_all(&arranger))
		return (memory_error_unless(false));
	for (size_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];
		double total = (double)series->total;

		if (total > 0)
			series->evidence = total * total / arranger.squares[i];
	}
	if (arranger.overflows)
		return (too_many_events());
	return (memory_error_unless(report->pairing != PAIRING_BASE ||
	    comparison_finish(report)));
}
