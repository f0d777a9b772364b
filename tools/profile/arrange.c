/* Rewrites the summed stacks of a study, in one pass, as its shape asks. */
#include "compat/array.h"

#include "bounds.h"
#include "likeness.h"
#include "study.h"

struct arranger {
	struct study *study;
	frame_marks *marks;	       /* of the frames as they were */
	uint32_t *numbers;	       /* that those have now */
	uint32_t *labels[LABEL_KINDS]; /* of each origin */
	struct stacks stacks;
	double squares[SERIES_MAX]; /* of the samples' weights */
	bool overflows;
};

/* Samples count alike, unless their rates differ or they are of bytes. */
static void
weigh(struct study *study)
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
	for (size_t i = 0; i < study->series_count; i++) {
		struct series *series = &study->series[i];

		series->is_weighted = !series->lacks_rate &&
		    (series->is_of_bytes || series->has_many_rates);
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
	if ((arranger->numbers = frames_merge(&study->frames,
		 likeness_for(study))) == NULL)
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
	    likeness_for(study) != ALIKE_NEVER)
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

		if (!is_hidden(arranger->marks[frame]))
			*end++ = arranger->numbers[frame];
	}
	return (table_add(&arranger->stacks.table, key,
		    (end - key) * sizeof(*end),
		    shape->keeps_origins ? stack->count : count) !=
	    TABLE_NO_ROW);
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
	struct arranger arranger = { study };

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
	return (arranger.overflows ? too_many_events() :
				     memory_error_unless(true));
}
