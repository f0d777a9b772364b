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
is_possible(const struct study *study, enum measure measure)
{
	if (measure == MEASURE_SHARE)
		return (true);
	return (wholes_are_comparable(study) &&
	    (measure == MEASURE_TOTAL || has_seconds(study)));
}

void
comparison_choose_measure(struct study *study)
{
	enum measure measure = study->shape->measure;

	if (measure == MEASURE_DEFAULT)
		measure = study->sides[0].batches.has_partial ||
			study->sides[1].batches.has_partial ?
		    MEASURE_SHARE :
		    MEASURE_TOTAL;
	study->comparison.measure = is_possible(study, measure) ? measure :
								  MEASURE_SHARE;
}

static double
scale_of(const struct study *study, size_t side)
{
	const struct batches *batches = &study->sides[side].batches;

	switch (study->comparison.measure) {
	case MEASURE_TOTAL:
		return (1 / (double)MOST(batches->runs, 1));
	case MEASURE_PER_SECOND:
		return (1 / study->sides[side].extent.seconds);
	default:
		return (1 / (double)MOST(study->series[side].total, 1));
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
set_limit(struct study *study)
{
	struct score *scores[2];
	size_t rows = 0;
	bool ok;

	for (int i = 0; i < 2; i++)
		scores[i] = scores_count(stacks_of_group(&study->stacks, i),
		    NULL, study->frames.count);
	ok = scores[0] != NULL && scores[1] != NULL;
	for (size_t i = 0; ok && i < study->frames.count; i++)
		rows += samples_in(&study->series[0], scores[0][i].total) +
			samples_in(&study->series[1], scores[1][i].total) >=
		    TESTED_SAMPLES_MIN;
	study->comparison.limit = noise_limit_for(rows);
	free(scores[0]);
	free(scores[1]);
	return (ok);
}

bool
comparison_finish(struct study *study)
{
	struct comparison *comparison = &study->comparison;
	struct changes changes;

	for (size_t i = 0; i < COUNT_OF(comparison->scales); i++)
		comparison->scales[i] = scale_of(study, i);
	if (!sort_counts(comparison, &study->stacks) || !set_limit(study) ||
	    (changes = changes_find(study)).all == NULL)
		return (false);
	for (size_t i = 0; i < changes.count; i++)
		comparison->changed_frames += !changes.all[i].self.is_noise ||
		    !changes.all[i].total.is_noise;
	free(changes.all);
	comparison->whole = change_of_stacks(study,
	    stacks_of_group(&study->stacks, 0),
	    stacks_of_group(&study->stacks, 1));
	return (true);
}

void
comparison_release(struct comparison *comparison)
{
	free(comparison->counts);
	unmatched_release(&comparison->unmatched);
}
