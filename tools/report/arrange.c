/* Rewrites the summed stacks of a study, in one pass, as its shape asks. */
#include "libpmclog/support/array.h"

#include "libpmclog/support/bounds.h"
#include "merge_by.h"
#include "report.h"

struct arranger {
	struct study *study;
	frame_marks *marks;	       /* of the frames as they were */
	uint32_t *numbers;	       /* that those have now */
	uint32_t *labels[LABEL_KINDS]; /* of each origin */
	struct stacks stacks;
	double squares[SERIES_MAX]; /* of the samples' weights */
	bool overflows;
};

static void
find_rates(struct study *study)
{
	for (uint32_t i = 0; i < study->origins.row_count; i++) {
		const struct origin *origin = origin_at(&study->origins, i);
		struct series *series = &study->series[origin->series];

		if (study->origins.rows[i].count == 0)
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
sides_need_events(const struct study *study)
{
	const struct series *series = study->series;

	return (study->pairing == PAIRING_BASE &&
	    study->comparison.measure != MEASURE_SHARE &&
	    (series[0].rate != series[1].rate || series[0].has_many_rates ||
		series[1].has_many_rates));
}

/* Samples count alike, unless their rates differ or they are of bytes. */
static void
weigh(struct study *study)
{
	bool needs_events = sides_need_events(study);

	for (size_t i = 0; i < study->series_count; i++) {
		struct series *series = &study->series[i];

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
static enum likeness
likeness_for(const struct study *study)
{
	bool compares = study->pairing == PAIRING_BASE;

	if (study->shape->grain == GRAIN_IMAGES)
		return (compares ? ALIKE_BY_IMAGE_NAME : ALIKE_BY_IMAGE_PATH);
	if (compares)
		return (ALIKE_BY_NAME);
	return (study->sides[0].logs > 1 &&
		    study->shape->grain == GRAIN_FRAMES ?
		ALIKE_BY_NAME_AND_IMAGE :
		ALIKE_NEVER);
}

/* The exports that keep processes apart keep their JIT files too. */
static bool
merges_jit_code(const struct study *study)
{
	return ((study->sides[0].logs > 1 || study->pairing == PAIRING_BASE) &&
	    !study->shape->keeps_origins && study->trail_count == 0);
}

/* Gives the frames their new numbers. */
static bool
merge_frames(struct arranger *arranger)
{
	struct study *study = arranger->study;
	struct unmatched *unmatched = &study->comparison.unmatched;
	bool compares_functions = study->pairing == PAIRING_BASE &&
	    study->shape->grain == GRAIN_FRAMES;

	if (compares_functions &&
	    !unmatched_find(unmatched, &study->frames, &study->stacks,
		&study->origins))
		return (false);
	if (merges_jit_code(study))
		frames_share_jit_image(&study->frames);
	arranger->numbers = frames_merge(&study->frames, likeness_for(study));
	return (arranger->numbers != NULL &&
	    (!compares_functions ||
		unmatched_add_frames(unmatched, &study->frames,
		    arranger->numbers)));
}

static bool
prepare(struct arranger *arranger)
{
	struct study *study = arranger->study;
	const struct shape *shape = study->shape;

	arranger->marks = sieve_mark(&shape->sieve, &study->frames);
	if (arranger->marks == NULL)
		return (false);
	for (size_t i = 0; i < study->frames.count; i++)
		study->matched |= arranger->marks[i];
	if (!merge_frames(arranger))
		return (false);
	for (size_t i = 0; i < shape->label_count; i++)
		if ((arranger->labels[i] = labels_add(&study->frames,
			 &study->origins,
			 label_facets(shape->labels[i],
			     study->pairing != PAIRING_BASE))) == NULL)
			return (false);
	return (true);
}

/* Most often nothing is asked, and the groups happen to be the series. */
static bool
can_stay(const struct study *study)
{
	const struct shape *shape = study->shape;

	if (sieve_has_patterns(&shape->sieve) || shape->sieve.drops_idle ||
	    shape->label_count > 0 || shape->reversed ||
	    likeness_for(study) != ALIKE_NEVER || merges_jit_code(study))
		return (false);
	for (uint32_t i = 0; i < study->origins.row_count; i++)
		if (!shape->keeps_origins &&
		    (origin_at(&study->origins, i)->series != i ||
			study->series[i].is_weighted))
			return (false);
	return (true);
}

/* Returns the stack's count in its series. */
static uint64_t
book(struct arranger *arranger, const struct stack *stack)
{
	const struct origin *origin = origin_at(&arranger->study->origins,
	    stack->group);
	struct series *series = &arranger->study->series[origin->series];
	uint64_t weight = study_weight(arranger->study, origin), count;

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
	struct comparison *comparison = &arranger->study->comparison;
	struct batch_count entry = { .batch = batch, .count = count };

	entry.stack = table_add(&arranger->stacks.table, key,
	    length * sizeof(*key), count);
	return (entry.stack != TABLE_NO_ROW &&
	    (arranger->study->pairing != PAIRING_BASE ||
		ARRAY_ADD(comparison->counts, comparison->count_count,
		    &entry)));
}

static bool
rewrite(struct arranger *arranger, const struct stack *stack, uint32_t *key)
{
	struct study *study = arranger->study;
	const struct shape *shape = study->shape;
	const struct origin *origin = origin_at(&study->origins, stack->group);
	enum reason reason = sieve_judge(&shape->sieve, arranger->marks, stack,
	    origin);
	uint32_t *end = key;
	uint64_t count;

	if (reason != REASON_NONE) {
		study->series[origin->series].removed[reason] += stack->count;
		return (true);
	}
	count = book(arranger, stack);
	*end++ = shape->keeps_origins ? stack->group : origin->series;
	for (size_t i = 0; i < LABEL_KINDS && arranger->labels[i] != NULL; i++)
		*end++ = arranger->labels[i][stack->group];
	for (uint32_t i = 0; i < stack->depth && shape->grain != GRAIN_LABELS;
	     i++) {
		uint32_t frame =
		    stack->frames[shape->reversed ? stack->depth - 1 - i : i];
		uint32_t number = arranger->numbers[frame];

		/* Calls within an unmatched image leave one frame. */
		if (is_hidden(arranger->marks[frame]) ||
		    (is_unmatched(&study->comparison.unmatched, number) &&
			end > key + 1 && end[-1] == number))
			continue;
		*end++ = number;
	}
	return (add_stack(arranger, key, end - key,
	    shape->keeps_origins ? stack->count : count, origin->batch));
}

static bool
rewrite_all(struct arranger *arranger)
{
	struct stacks *stacks = &arranger->study->stacks;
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
study_arrange(struct study *study)
{
	struct arranger arranger = { .study = study };

	find_rates(study);
	if (study->pairing == PAIRING_BASE)
		comparison_choose_measure(study);
	weigh(study);
	if (can_stay(study))
		for (size_t i = 0; i < study->stacks.count; i++)
			book(&arranger, &study->stacks.all[i]);
	else if (!rewrite_all(&arranger))
		return (memory_error_unless(false));
	for (size_t i = 0; i < study->series_count; i++) {
		struct series *series = &study->series[i];
		double total = (double)series->total;

		if (total > 0)
			series->evidence = total * total / arranger.squares[i];
	}
	if (arranger.overflows)
		return (too_many_events());
	return (memory_error_unless(study->pairing != PAIRING_BASE ||
	    comparison_finish(study)));
}
