/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses the measure of a comparison, and tests its changes against noise. */
#include <math.h>

#include "noise.h"
#include "report.h"

/* For the ratio of two events, in standard deviations. */
#define RATIO_LIMIT 3

#define NOT_TESTED UINT32_MAX

/* Some count, in each batch of each side. */
struct batch_sums {
	double sides[2][BATCHES_MAX];
};

static bool
compares_shares(const struct report *report)
{
	return (!report_has_base(report) ||
	    report->comparison.measure == MEASURE_SHARE);
}

/* If the base has nothing, the new logs' whole stands in for its. */
double
percent_of_base(const struct report *report, size_t series, uint64_t count)
{
	size_t whole = report->series[1].total > 0;

	if (count == 0)
		return (0);
	if (compares_shares(report))
		return (100 * (double)count /
		    (double)report->series[series].total);
	return (100 * value_of(report, series, count) /
	    value_of(report, whole, report->series[whole].total));
}

/* The count that one sample stands for. An empty series takes the other's. */
static double
sample_weight(const struct report *report, size_t index)
{
	const struct series *series =
	    &report->series[report->series[index].total > 0 ? index : !index];

	return (series->total > 0 ? (double)series->total / series->evidence :
				    1);
}

struct change
change_of(const struct report *report, uint64_t first, uint64_t second)
{
	const struct series *series = report->series;
	const double seen[] = { samples_in(&series[0], first),
		samples_in(&series[1], second) };
	bool is_share = compares_shares(report);
	double exposure[2];

	for (int i = 0; i < 2; i++)
		exposure[i] = is_share ?
		    series[i].evidence :
		    1 / (sample_weight(report, i) * value_of(report, i, 1));
	return ((struct change){ .points = percent_of_base(report, 0, first) -
		percent_of_base(report, 1, second),
	    .is_noise = is_sampling_noise(seen, exposure, is_share,
		report_has_base(report) ? report->comparison.limit :
					  RATIO_LIMIT) });
}

bool
whole_is_steady(const struct report *report)
{
	const struct series *series = report->series;
	const double seen[] = { series[0].evidence, series[1].evidence };
	bool has_rates = series[0].rate != 0 && series[1].rate != 0;
	double runs[2], seconds[2];

	for (int i = 0; i < 2; i++) {
		double events = sample_weight(report, i) *
		    (has_rates ? (double)series[i].rate : 1);

		runs[i] = (double)report->sides[i].batches.runs / events;
		seconds[i] = report->sides[i].extent.seconds / events;
	}
	return (is_sampling_noise(seen, runs, false,
		    report->comparison.limit) ||
	    (has_seconds(report) &&
		is_sampling_noise(seen, seconds, false,
		    report->comparison.limit)));
}

/* What the counts of a batch would be in ratio to, if nothing varied. */
static double
exposure_of(const struct report *report, size_t side, uint32_t batch)
{
	const struct batches *batches = &report->sides[side].batches;
	enum measure measure = report->comparison.measure;

	if (measure == MEASURE_PER_SECOND && batches->sizes[0].seconds > 0)
		return (batches->sizes[batch].seconds);
	if (measure == MEASURE_TOTAL && !batches->are_slices)
		return ((double)batches->sizes[batch].runs);
	return (report->comparison.batch_totals[side][batch]);
}

/* Tests a change against the variation between batches as well. */
static struct change
change_of_sums(const struct report *report, const struct batch_sums *sums)
{
	struct observed sides[2];
	uint64_t counts[2];
	struct change change;

	for (int i = 0; i < 2; i++) {
		const struct batches *batches = &report->sides[i].batches;
		double sum = 0;

		sides[i] = (struct observed){ .count = batches->count,
			.are_slices = batches->are_slices,
			.is_whole_run = !batches->has_partial };
		for (uint32_t j = 0; j < batches->count; j++) {
			sum += sides[i].counts[j] = sums->sides[i][j];
			sides[i].exposures[j] = exposure_of(report, i, j);
		}
		counts[i] = (uint64_t)sum;
		sides[i].value = value_of(report, i, counts[i]);
	}
	change = change_of(report, counts[0], counts[1]);
	change.is_noise = change.is_noise ||
	    is_within_variation(sides, report->comparison.limit);
	return (change);
}

static void
add_count(struct batch_sums *sums, const struct report *report,
    const struct batch_count *count)
{
	sums->sides[report->profile.stacks.all[count->stack].group]
		   [count->batch] += (double)count->count;
}

/* Adds all stacks from the first of the run to its last. */
static void
add_stacks(struct batch_sums *sums, const struct report *report,
    struct stack_range run)
{
	const struct comparison *comparison = &report->comparison;
	const struct stacks *stacks = &report->profile.stacks;
	size_t first, last, at;

	if (run.count == 0)
		return;
	first = stacks_find(stacks, run.all[0]) - stacks->all;
	last = stacks_find(stacks, run.all[run.count - 1]) - stacks->all;
	BISECT(at, 0, comparison->count_count,
	    comparison->counts[at].stack < first);
	for (; at < comparison->count_count &&
	     comparison->counts[at].stack <= last;
	     at++)
		add_count(sums, report, &comparison->counts[at]);
}

struct change
change_of_stacks(const struct report *report, struct stack_range first,
    struct stack_range second)
{
	struct batch_sums sums = { 0 };

	add_stacks(&sums, report, first);
	add_stacks(&sums, report, second);
	return (change_of_sums(report, &sums));
}

struct change
change_of_others(const struct report *report, const bool *excluded)
{
	const struct comparison *comparison = &report->comparison;
	struct batch_sums sums = { 0 };

	for (size_t i = 0; i < comparison->count_count; i++) {
		const struct batch_count *count = &comparison->counts[i];

		if (!excluded[stack_leaf(&report->profile.stacks
					      .all[count->stack])])
			add_count(&sums, report, count);
	}
	return (change_of_sums(report, &sums));
}

double
ratio_of(const struct report *report, uint64_t first, uint64_t second)
{
	const struct series *series = report->series;
	double ratio;

	if (second == 0)
		return (INFINITY);
	ratio = (double)first / (double)second;
	if (ratio_is_of_events(report))
		ratio *= (double)series[0].rate / (double)series[1].rate;
	return (ratio);
}

static int
by_size(struct change a, struct change b)
{
	if (a.is_noise != b.is_noise)
		return (COMPARE(a.is_noise, b.is_noise));
	return (COMPARE(fabs(b.points), fabs(a.points)));
}

int
changes_by_total(const void *left, const void *right)
{
	const struct changed_frame *a = left, *b = right;
	int order = by_size(a->total, b->total);

	return (order != 0 ? order : COMPARE(a->frame, b->frame));
}

int
changes_by_self(const void *left, const void *right)
{
	const struct changed_frame *a = left, *b = right;
	int order = by_size(a->self, b->self);

	return (order != 0 ? order : changes_by_total(a, b));
}

/* A frame whose change is beyond the noise of sampling. */
struct candidate {
	struct changed_frame *row;
	struct batch_sums self, total;
	const struct batch_count *last; /* that was added to the total */
};

static void
sum_candidates(struct candidate *candidates, const uint32_t *of_frame,
    const struct report *report)
{
	const struct comparison *comparison = &report->comparison;

	for (size_t i = 0; i < comparison->count_count; i++) {
		const struct batch_count *count = &comparison->counts[i];
		const struct stack *stack =
		    &report->profile.stacks.all[count->stack];

		for (uint32_t j = 0; j < stack->depth; j++) {
			uint32_t number = of_frame[stack->frames[j]];

			if (number == NOT_TESTED)
				continue;
			if (j == stack->depth - 1)
				add_count(&candidates[number].self, report,
				    count);
			if (candidates[number].last != count)
				add_count(&candidates[number].total, report,
				    count);
			candidates[number].last = count;
		}
	}
}

/* Few rows pass the first test, so only those are summed by batch. */
static bool
test_variation(struct changes changes, const struct report *report)
{
	uint32_t *of_frame = array_new(report->profile.frames.count,
	    sizeof(*of_frame));
	struct candidate *candidates = NULL;
	size_t count = 0;
	bool ok = of_frame != NULL;

	for (size_t i = 0; ok && i < changes.count; i++) {
		struct candidate candidate = { .row = &changes.all[i] };
		bool is_noise = candidate.row->self.is_noise &&
		    candidate.row->total.is_noise;

		of_frame[candidate.row->frame - report->profile.frames.all] =
		    is_noise ? NOT_TESTED : count;
		ok = is_noise || ARRAY_ADD(candidates, count, &candidate);
	}
	if (ok && count > 0)
		sum_candidates(candidates, of_frame, report);
	for (size_t i = 0; ok && i < count; i++) {
		struct changed_frame *row = candidates[i].row;

		row->self.is_noise =
		    change_of_sums(report, &candidates[i].self).is_noise;
		row->total.is_noise =
		    change_of_sums(report, &candidates[i].total).is_noise;
	}
	free(candidates);
	free(of_frame);
	return (ok);
}

struct changes
changes_find(const struct report *report)
{
	size_t count = report->profile.frames.count;
	struct score *first =
	    scores_count(stacks_of_group(&report->profile.stacks, 0), NULL,
		count);
	struct score *second =
	    scores_count(stacks_of_group(&report->profile.stacks, 1), NULL,
		count);
	struct changes changes = { 0 };

	if (first != NULL && second != NULL)
		changes.all = array_new(count, sizeof(*changes.all));
	for (size_t i = 0; changes.all != NULL && i < count; i++)
		if (first[i].total > 0 || second[i].total > 0)
			changes.all[changes.count++] = (struct changed_frame){
				.frame = &report->profile.frames.all[i],
				.scores = { first[i], second[i] },
				.self = change_of(report, first[i].self,
				    second[i].self),
				.total = change_of(report, first[i].total,
				    second[i].total),
				.is_unmatched =
				    is_unmatched(&report->comparison.unmatched,
					i)
			};
	if (changes.all != NULL && !test_variation(changes, report)) {
		free(changes.all);
		changes = (struct changes){ 0 };
	}
	if (changes.count > 0)
		qsort(changes.all, changes.count, sizeof(*changes.all),
		    changes_by_self);
	free(first);
	free(second);
	return (changes);
}

/* A frame with fewer samples on both sides together is too rare to alarm. */
#define TESTED_SAMPLES_MIN 20

const char *const measure_words[MEASURES] = { [MEASURE_SHARE] = "share",
	[MEASURE_TOTAL] = "total",
	[MEASURE_PER_SECOND] = "per-second" };

static bool
is_possible(const struct report *report, enum measure measure)
{
	if (measure == MEASURE_SHARE)
		return (true);
	return (wholes_are_comparable(report) &&
	    (measure == MEASURE_TOTAL || has_seconds(report)));
}

void
comparison_choose_measure(struct report *report)
{
	enum measure measure = report->options->measure;

	if (measure == MEASURE_DEFAULT)
		measure = report->sides[0].batches.has_partial ||
			report->sides[1].batches.has_partial ?
		    MEASURE_SHARE :
		    MEASURE_TOTAL;
	report->comparison.measure = is_possible(report, measure) ?
	    measure :
	    MEASURE_SHARE;
}

static double
scale_of(const struct report *report, size_t side)
{
	const struct batches *batches = &report->sides[side].batches;

	switch (report->comparison.measure) {
	case MEASURE_TOTAL:
		return (1 / (double)MAX(batches->runs, 1));
	case MEASURE_PER_SECOND:
		return (1 / report->sides[side].extent.seconds);
	default:
		return (1 / (double)MAX(report->series[side].total, 1));
	}
}

static int
by_stack(const void *left, const void *right)
{
	const struct batch_count *a = left, *b = right;

	return (a->stack != b->stack ? COMPARE(a->stack, b->stack) :
				       COMPARE(a->batch, b->batch));
}

static bool
sort_counts(struct comparison *comparison, const struct stacks *stacks)
{
	uint32_t *index_of_row = array_new(stacks->count, sizeof(uint32_t));

	if (index_of_row == NULL)
		return (false);
	for (uint32_t row = 0; row < stacks->count; row++)
		index_of_row[row] = stacks_find(stacks,
					stack_in(&stacks->table, row)) -
		    stacks->all;
	for (size_t i = 0; i < comparison->count_count; i++) {
		struct batch_count *count = &comparison->counts[i];

		count->stack = index_of_row[count->stack];
		comparison->batch_totals[stacks->all[count->stack].group]
					[count->batch] += (double)count->count;
	}
	free(index_of_row);
	if (comparison->count_count > 0)
		qsort(comparison->counts, comparison->count_count,
		    sizeof(*comparison->counts), by_stack);
	return (true);
}

/* The more rows there are, the further one of them strays by chance. */
static bool
set_limit(struct report *report)
{
	struct score *scores[2];
	size_t rows = 0;
	bool ok;

	for (int i = 0; i < 2; i++)
		scores[i] =
		    scores_count(stacks_of_group(&report->profile.stacks, i),
			NULL, report->profile.frames.count);
	ok = scores[0] != NULL && scores[1] != NULL;
	for (size_t i = 0; ok && i < report->profile.frames.count; i++)
		rows += samples_in(&report->series[0], scores[0][i].total) +
			samples_in(&report->series[1], scores[1][i].total) >=
		    TESTED_SAMPLES_MIN;
	report->comparison.limit = noise_limit_for(rows);
	free(scores[0]);
	free(scores[1]);
	return (ok);
}

bool
comparison_finish(struct report *report)
{
	struct comparison *comparison = &report->comparison;
	struct changes changes;

	for (size_t i = 0; i < nitems(comparison->scales); i++)
		comparison->scales[i] = scale_of(report, i);
	if (!sort_counts(comparison, &report->profile.stacks) ||
	    !set_limit(report) || (changes = changes_find(report)).all == NULL)
		return (false);
	for (size_t i = 0; i < changes.count; i++)
		comparison->changed_frames += !changes.all[i].self.is_noise ||
		    !changes.all[i].total.is_noise;
	free(changes.all);
	comparison->whole = change_of_stacks(report,
	    stacks_of_group(&report->profile.stacks, 0),
	    stacks_of_group(&report->profile.stacks, 1));
	return (true);
}

void
comparison_release(struct comparison *comparison)
{
	free(comparison->counts);
	unmatched_release(&comparison->unmatched);
}

/* The base's stacks that leave `others` where its first stack does, if any. */
static struct stack_range
missing_branch(struct stack_range base, struct stack_range others)
{
	const struct stack *stack = base.all;

	for (uint32_t i = 0; i < stack->depth; i++) {
		base = stacks_through(base, i, stack->frames[i]);
		others = stacks_through(others, i, stack->frames[i]);
		if (others.count == 0)
			return (base);
	}
	return ((struct stack_range){ .all = stack, .count = 0 });
}

static bool
has_lost_function(const struct stack *stack, const struct score *scores)
{
	for (uint32_t i = 0; i < stack->depth; i++)
		if (scores[stack->frames[i]].total == 0)
			return (true);
	return (false);
}

static void
add_branch(struct base_only *base_only, const struct report *report,
    struct stack_range branch, const struct score *scores, double share)
{
	uint64_t sum = 0;
	bool is_faint;

	for (size_t i = 0; i < branch.count; i++)
		sum += branch.all[i].count;
	is_faint = (double)sum < share * (double)report->series[1].total &&
	    change_of(report, 0, sum).is_noise;
	for (size_t i = 0; i < branch.count; i++) {
		if (is_faint && !has_lost_function(&branch.all[i], scores)) {
			base_only->faint += branch.all[i].count;
		} else {
			base_only->all[base_only->count++] = branch.all[i];
			base_only->sum += branch.all[i].count;
		}
	}
}

struct base_only
base_only_find(const struct report *report, double share)
{
	struct stack_range first = stacks_of_group(&report->profile.stacks, 0);
	struct stack_range base = stacks_of_group(&report->profile.stacks, 1);
	struct score *scores = scores_count(first, NULL,
	    report->profile.frames.count);
	struct base_only base_only = { 0 };

	if (scores != NULL)
		base_only.all = array_new(base.count, sizeof(*base_only.all));
	while (base_only.all != NULL && base.count > 0) {
		struct stack_range branch = missing_branch(base, first);
		size_t done = branch.count > 0 ? branch.count : 1;

		add_branch(&base_only, report, branch, scores, share);
		base = (struct stack_range){ .all = base.all + done,
			.count = base.count - done };
	}
	free(scores);
	return (base_only);
}
