/* Ranks the matches in one pass, and deals out the stacks in another. */
#include "libpmclog/support/array.h"

#include "matches.h"

/* Gives the frames of each match its number, and the others none. */
static bool
match(struct matches *matches, const struct frames *frames,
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
			struct match *all = array_room(matches->all,
			    matches->count, sizeof(*all));

			if (all == NULL)
				return (false);
			matches->all = all;
			all[number = matches->count++] =
			    (struct match){ .first = first, .end = end };
		}
		for (uint32_t i = first; i < end; i++)
			numbers[i] = number;
	}
	return (true);
}

static int
by_total(const void *left, const void *right)
{
	const struct match *a = left, *b = right;

	if (a->score.total != b->score.total)
		return (COMPARE(b->score.total, a->score.total));
	return (COMPARE(a->first, b->first));
}

static bool
rank(struct matches *matches, struct stack_run run, uint32_t *numbers,
    size_t most)
{
	struct score *scores = scores_count(run, numbers, matches->count);
	size_t count = matches->count;

	if (scores == NULL)
		return (false);
	for (size_t i = 0; i < count; i++)
		matches->all[i].score = scores[i];
	free(scores);
	if (count > 0)
		qsort(matches->all, count, sizeof(*matches->all), by_total);
	matches->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct match *subject = &matches->all[i];
		bool is_kept = subject->score.total > 0 &&
		    (most == 0 || i < most);

		matches->count += is_kept;
		matches->more += subject->score.total > 0 && !is_kept;
		for (uint32_t frame = subject->first; frame < subject->end;
		     frame++)
			numbers[frame] = is_kept ? i : NOT_SCORED;
	}
	return (true);
}

static bool
deal(struct match *subject, const struct stack *stack)
{
	size_t count = subject->stack_count;

	if (count > 0 && subject->stacks[count - 1].frames == stack->frames)
		return (true);
	return (ARRAY_ADD(subject->stacks, subject->stack_count, stack));
}

bool
matches_find(struct matches *matches, const struct frames *frames,
    struct stack_run run, const struct pattern *pattern, size_t most)
{
	uint32_t *numbers = frames_sources(frames);
	bool ok;

	*matches = (struct matches){ 0 };
	ok = numbers != NULL && match(matches, frames, pattern, numbers) &&
	    rank(matches, run, numbers, most);
	for (size_t i = 0; ok && matches->count > 0 && i < run.count; i++)
		for (uint32_t j = 0; ok && j < run.all[i].depth; j++)
			if (numbers[run.all[i].frames[j]] != NOT_SCORED)
				ok = deal(&matches->all
					       [numbers[run.all[i].frames[j]]],
				    &run.all[i]);
	free(numbers);
	return (ok);
}

void
matches_release(struct matches *matches)
{
	for (size_t i = 0; i < matches->count; i++)
		free(matches->all[i].stacks);
	free(matches->all);
}
