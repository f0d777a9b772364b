/* Chooses the measure of a comparison, and prepares the tests of its changes.
 */
#include "libpmclog/support/array.h"

#include "change.h"
#include "noise.h"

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
	enum measure measure = report->shape->measure;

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
		scores[i] = scores_count(stacks_of_group(&report->stacks, i),
		    NULL, report->frames.count);
	ok = scores[0] != NULL && scores[1] != NULL;
	for (size_t i = 0; ok && i < report->frames.count; i++)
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
	if (!sort_counts(comparison, &report->stacks) || !set_limit(report) ||
	    (changes = changes_find(report)).all == NULL)
		return (false);
	for (size_t i = 0; i < changes.count; i++)
		comparison->changed_frames += !changes.all[i].self.is_noise ||
		    !changes.all[i].total.is_noise;
	free(changes.all);
	comparison->whole = change_of_stacks(report,
	    stacks_of_group(&report->stacks, 0),
	    stacks_of_group(&report->stacks, 1));
	return (true);
}

void
comparison_release(struct comparison *comparison)
{
	free(comparison->counts);
	unmatched_release(&comparison->unmatched);
}
