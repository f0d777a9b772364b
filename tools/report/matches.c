/* Ranks the matches in one pass, and deals out the stacks in another. */
#include "libpmclog/support/array.h"

#include "matches.h"

/* Gives the frames of each match its number, and the others none. */
static bool
match(struct subjects *subjects, const struct frames *frames,
    const struct pattern *pattern, uint32_t *numbers)
{
	for (uint32_t first = 0, end; first < frames->count; first = end) {
		const struct frame *frame = &frames->all[first];
		uint32_t number = NOT_SCORED;

		for (end = first + 1; frame->level > 0 && end < frames->count &&
		     numbers[end] == first;
		     end++)
			;
		if (pattern_matches_name(pattern, frame)) {
			struct subject *all = array_room(subjects->all,
			    subjects->count, sizeof(*all));

			if (all == NULL)
				return (false);
			subjects->all = all;
			all[number = subjects->count++] =
			    (struct subject){ .first = first, .end = end };
		}
		for (uint32_t i = first; i < end; i++)
			numbers[i] = number;
	}
	return (true);
}

static int
by_total(const void *left, const void *right)
{
	const struct subject *a = left, *b = right;

	if (a->score.total != b->score.total)
		return (COMPARE(b->score.total, a->score.total));
	return (COMPARE(a->first, b->first));
}

static bool
rank(struct subjects *subjects, struct stack_run run, uint32_t *numbers,
    size_t most)
{
	struct score *scores = scores_count(run, numbers, subjects->count);
	size_t count = subjects->count;

	if (scores == NULL)
		return (false);
	for (size_t i = 0; i < count; i++)
		subjects->all[i].score = scores[i];
	free(scores);
	if (count > 0)
		qsort(subjects->all, count, sizeof(*subjects->all), by_total);
	subjects->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct subject *subject = &subjects->all[i];
		bool is_kept = subject->score.total > 0 &&
		    (most == 0 || i < most);

		subjects->count += is_kept;
		subjects->more += subject->score.total > 0 && !is_kept;
		for (uint32_t frame = subject->first; frame < subject->end;
		     frame++)
			numbers[frame] = is_kept ? i : NOT_SCORED;
	}
	return (true);
}

static bool
deal(struct subject *subject, const struct stack *stack)
{
	size_t count = subject->stack_count;

	if (count > 0 && subject->stacks[count - 1].frames == stack->frames)
		return (true);
	return (ARRAY_ADD(subject->stacks, subject->stack_count, stack));
}

bool
subjects_find(struct subjects *subjects, const struct frames *frames,
    struct stack_run run, const struct pattern *pattern, size_t most)
{
	uint32_t *numbers = frames_sources(frames);
	bool ok;

	*subjects = (struct subjects){ 0 };
	ok = numbers != NULL && match(subjects, frames, pattern, numbers) &&
	    rank(subjects, run, numbers, most);
	for (size_t i = 0; ok && subjects->count > 0 && i < run.count; i++)
		for (uint32_t j = 0; ok && j < run.all[i].depth; j++)
			if (numbers[run.all[i].frames[j]] != NOT_SCORED)
				ok = deal(&subjects->all
					       [numbers[run.all[i].frames[j]]],
				    &run.all[i]);
	free(numbers);
	return (ok);
}

void
subjects_release(struct subjects *subjects)
{
	for (size_t i = 0; i < subjects->count; i++)
		free(subjects->all[i].stacks);
	free(subjects->all);
}
