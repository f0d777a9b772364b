/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Rewrites the summed stacks of a report in one pass: filters and weighs them,
 * merges frames that the view does not tell apart, and adds label frames.
 */
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"

#include "report.h"

enum merge_by {
	MERGE_BY_NOTHING,
	MERGE_BY_NAME_AND_IMAGE, /* the last part of its path */
	MERGE_BY_NAME,

	/* With these two, a frame is renamed to its image. */
	MERGE_BY_IMAGE_PATH,
	MERGE_BY_IMAGE_NAME
};

struct merge_key {
	uint32_t name, image;
};

static const struct pmcimage_info jit_image = { .path = "[JIT]",
	.name = "[JIT]",
	.kind = PMCIMAGE_JIT,
	.status = PMCIMAGE_FOUND,
	.build_id = "",
	.directory = "" };

const char *
image_name_across_runs(const struct pmcimage_info *image)
{
	if (image == NULL)
		return ("[unknown]");
	if (image->kind == PMCIMAGE_JIT)
		return (jit_image.name);
	return (image->name[0] == '\0' ? "[no path]" : image->name);
}

/* JIT files are named by pid, so across runs all JIT code is one image. */
static void
frames_share_jit_image(struct frames *frames)
{
	for (size_t i = 0; i < frames->count; i++)
		if (frames->all[i].image != NULL &&
		    frames->all[i].image->kind == PMCIMAGE_JIT)
			frames->all[i].image = &jit_image;
}

static const char *
image_text(const struct frame *frame, enum merge_by merge_by)
{
	const struct pmcimage_info *image = merge_by == MERGE_BY_NAME ?
	    NULL :
	    frame->image;

	if (merge_by == MERGE_BY_IMAGE_PATH && image != NULL &&
	    image->name[0] != '\0')
		return (image->path);
	return (image_name_across_runs(image));
}

/* Frames are sorted by name, so the first of a name can stand for it. */
static bool
number_frames(const struct frames *frames, enum merge_by merge_by,
    uint32_t *numbers)
{
	struct table images = { 0 }, keys = { 0 };
	const struct frame *all = frames->all;
	struct merge_key key = { 0 };
	bool ok = true;

	for (uint32_t i = 0; ok && i < frames->count; i++) {
		if (merge_by < MERGE_BY_IMAGE_PATH &&
		    strcmp(all[key.name].name, all[i].name) != 0)
			key.name = i;
		key.image = strtab_add(&images, image_text(&all[i], merge_by));
		numbers[i] = table_add(&keys, &key, sizeof(key), 0);
		ok = key.image != TABLE_NO_ROW && numbers[i] != TABLE_NO_ROW;
	}
	table_release(&images);
	table_release(&keys);
	return (ok);
}

static void
keep_first(struct frames *frames, const uint32_t *numbers)
{
	size_t count = 0;

	for (size_t i = 0; i < frames->count; i++) {
		if (numbers[i] == count)
			frames->all[count++] = frames->all[i];
		else
			free(frames->all[i].name);
		frames->all[numbers[i]].sources |= frames->all[i].sources;
	}
	frames->count = count;
}

static bool
rename_to_image(struct frames *frames, enum merge_by merge_by)
{
	for (size_t i = 0; i < frames->count; i++) {
		struct frame *frame = &frames->all[i];

		free(frame->name);
		*frame = (struct frame){ .name = strdup(image_text(frame,
					     merge_by)),
			.image = frame->image };
		if (frame->name == NULL)
			return (false);
	}
	return (true);
}

/* Keeps the first of each. Returns old index -> new index, to free; or NULL. */
static uint32_t *
frames_merge(struct frames *frames, enum merge_by merge_by)
{
	uint32_t *numbers = array_new(frames->count, sizeof(*numbers));

	for (size_t i = 0; numbers != NULL && i < frames->count; i++)
		numbers[i] = i;
	if (numbers == NULL || merge_by == MERGE_BY_NOTHING)
		return (numbers);
	if (number_frames(frames, merge_by, numbers)) {
		keep_first(frames, numbers);
		if (merge_by < MERGE_BY_IMAGE_PATH ||
		    rename_to_image(frames, merge_by))
			return (numbers);
	}
	free(numbers);
	return (NULL);
}

struct arranger {
	struct report *report;
	frame_marks *marks;	       /* of the frames as they were */
	uint32_t *numbers;	       /* that those have now */
	uint32_t *labels[LABEL_KINDS]; /* of each row of labels */
	struct stacks stacks;
	double squares[SERIES_MAX]; /* of the samples' weights */
	bool overflows;
};

static void
find_rates(struct report *report)
{
	for (uint32_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];

		series->rates = rates_of_series(&report->profile.labels, i);
		series->rate = series->rates.first;
	}
}

/* Whether the two sides' counts are compared as they are, and need one unit. */
static bool
sides_need_events(const struct report *report)
{
	const struct series *series = report->series;

	return (report_has_base(report) &&
	    report->comparison.measure != MEASURE_SHARE &&
	    (series[0].rate != series[1].rate || series[0].rates.has_many ||
		series[1].rates.has_many));
}

/* Samples count alike, unless their rates differ or they are of bytes. */
static void
weigh(struct report *report)
{
	bool needs_events = sides_need_events(report);

	for (size_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];

		series->is_weighted = rates_need_weights(series->rates,
		    series->is_of_bytes || needs_events);
		if (series->is_weighted)
			series->rate = 1;
		else if (series->rates.has_many || series->rates.has_unknown)
			series->rate = 0;
	}
}

/* Logs may be of different builds, in which only the names agree. */
static enum merge_by
merge_by_for(const struct report *report)
{
	bool compares = report_has_base(report);

	if (report->options->grain == GRAIN_IMAGES)
		return (compares ? MERGE_BY_IMAGE_NAME : MERGE_BY_IMAGE_PATH);
	if (compares && report->options->grain != GRAIN_ADDRESSES)
		return (MERGE_BY_NAME);
	return (report->sides[0].logs > 1 &&
		    report->options->grain == GRAIN_FRAMES ?
		MERGE_BY_NAME_AND_IMAGE :
		MERGE_BY_NOTHING);
}

/* The exports that keep processes apart keep their JIT files too. */
static bool
merges_jit_code(const struct report *report)
{
	return ((report->sides[0].logs > 1 || report_has_base(report)) &&
	    !report->options->keeps_labels && report->replayable_count == 0);
}

/* Gives the frames their new numbers. */
static bool
merge_frames(struct arranger *arranger)
{
	struct report *report = arranger->report;
	struct unmatched *unmatched = &report->comparison.unmatched;
	bool compares_functions = report_has_base(report) &&
	    report->options->grain == GRAIN_FRAMES;

	if (compares_functions && !unmatched_find(unmatched, &report->profile))
		return (false);
	if (merges_jit_code(report))
		frames_share_jit_image(&report->profile.frames);
	arranger->numbers = frames_merge(&report->profile.frames,
	    merge_by_for(report));
	return (arranger->numbers != NULL &&
	    (!compares_functions ||
		unmatched_add_frames(unmatched, &report->profile.frames,
		    arranger->numbers)));
}

static bool
prepare(struct arranger *arranger)
{
	struct report *report = arranger->report;
	const struct report_options *options = report->options;

	arranger->marks = stack_filter_mark(&options->filter,
	    &report->profile.frames);
	if (arranger->marks == NULL)
		return (false);
	for (size_t i = 0; i < report->profile.frames.count; i++)
		report->matched |= arranger->marks[i];
	if (!merge_frames(arranger))
		return (false);
	for (size_t i = 0; i < options->label_count; i++)
		if ((arranger->labels[i] = report_add_label_frames(report,
			 options->labels[i])) == NULL)
			return (false);
	report->tuples.first = report->profile.frames.count;
	return (true);
}

/* Most often nothing needs rewriting, and the groups are already the series. */
static bool
is_arranged(const struct report *report)
{
	const struct report_options *options = report->options;

	if (stack_filter_has_patterns(&options->filter) ||
	    options->filter.hides_kernel || options->filter.hides_user ||
	    options->filter.drops_idle || report_has_base(report) ||
	    options->label_count > 0 || options->reversed ||
	    merge_by_for(report) != MERGE_BY_NOTHING || merges_jit_code(report))
		return (false);
	for (uint32_t i = 0; i < report->profile.labels.row_count; i++)
		if (!options->keeps_labels &&
		    (labels_at(&report->profile.labels, i)->series != i ||
			report->series[i].is_weighted))
			return (false);
	return (true);
}

/* Adds samples of a group to their series, and returns their weighted count. */
static uint64_t
add_to_series(struct arranger *arranger, uint32_t group, uint64_t samples)
{
	const struct labels *labels =
	    labels_at(&arranger->report->profile.labels, group);
	struct series *series = &arranger->report->series[labels->series];
	uint64_t weight = report_weight(arranger->report, labels), count;

	series->samples += samples;
	arranger->squares[labels->series] += (double)samples * (double)weight *
	    (double)weight;
	if (__builtin_mul_overflow(samples, weight, &count) ||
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
	    (!report_has_base(arranger->report) ||
		ARRAY_ADD(comparison->counts, comparison->count_count,
		    &entry)));
}

static bool
rewrite(struct arranger *arranger, const struct stack *stack, uint32_t *key)
{
	struct report *report = arranger->report;
	const struct report_options *options = report->options;
	const struct labels *labels = labels_at(&report->profile.labels,
	    stack->group);
	enum reason reason = stack_filter_reason(&options->filter,
	    arranger->marks, stack, labels);
	uint32_t *end = key;
	uint64_t count;

	if (reason != REASON_NONE) {
		report->series[labels->series].removed[reason] += stack->count;
		return (true);
	}
	count = add_to_series(arranger, stack->group, stack->count);
	*end++ = options->keeps_labels ? stack->group : labels->series;
	for (size_t i = 0; i < LABEL_KINDS && arranger->labels[i] != NULL; i++)
		*end++ = arranger->labels[i][stack->group];
	for (uint32_t i = 0; i < stack->depth && options->grain != GRAIN_LABELS;
	     i++) {
		uint32_t frame =
		    stack->frames[options->reversed ? stack->depth - 1 - i : i];
		uint32_t number = arranger->numbers[frame];

		/* Calls within an unmatched image leave one frame. */
		if (is_hidden(arranger->marks[frame]) ||
		    (is_unmatched(&report->comparison.unmatched, number) &&
			end > key + 1 && end[-1] == number))
			continue;
		*end++ = number;
	}
	if (options->makes_tuples &&
	    (end = tuples_join(&report->tuples, key + 1, options->label_count,
		 end)) == NULL)
		return (false);
	return (add_stack(arranger, key, end - key,
	    options->keeps_labels ? stack->count : count, labels->batch));
}

static bool
rewrite_all(struct arranger *arranger)
{
	struct stacks *stacks = &arranger->report->profile.stacks;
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
	return (ok &&
	    tuples_add_frames(&arranger->report->tuples,
		&arranger->report->profile.frames) &&
	    stacks_sort(stacks, 1));
}

struct pmclog_error
report_arrange(struct report *report)
{
	const struct table *labels = &report->profile.labels;
	struct arranger arranger = { .report = report };

	find_rates(report);
	if (report_has_base(report))
		comparison_choose_measure(report);
	weigh(report);
	if (is_arranged(report))
		for (uint32_t i = 0; i < labels->row_count; i++)
			add_to_series(&arranger, i, labels->rows[i].count);
	else if (!rewrite_all(&arranger))
		return (memory_error());
	for (size_t i = 0; i < report->series_count; i++) {
		struct series *series = &report->series[i];
		double total = (double)series->total;

		if (total > 0)
			series->evidence = total * total / arranger.squares[i];
	}
	if (arranger.overflows)
		return (too_many_events());
	return (memory_error_unless(!report_has_base(report) ||
	    comparison_finish(report)));
}
