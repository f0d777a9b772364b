/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the functions that match a pattern, and ranks them. */
#include "libpmclog/support/array.h"

#include "scores.h"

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
rank(struct matches *matches, struct stack_range run, uint32_t *numbers,
    size_t limit)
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
		const struct match *found = &matches->all[i];
		bool is_kept = found->score.total > 0 &&
		    (limit == 0 || i < limit);

		matches->count += is_kept;
		matches->more += found->score.total > 0 && !is_kept;
		for (uint32_t frame = found->first; frame < found->end; frame++)
			numbers[frame] = is_kept ? i : NOT_SCORED;
	}
	return (true);
}

static bool
add_to_match(struct match *found, const struct stack *stack)
{
	size_t count = found->stack_count;

	if (count > 0 && found->stacks[count - 1].frames == stack->frames)
		return (true);
	return (ARRAY_ADD(found->stacks, found->stack_count, stack));
}

bool
matches_find(struct matches *matches, const struct frames *frames,
    struct stack_range run, const struct pattern *pattern, size_t limit)
{
	uint32_t *numbers = frames_sources(frames);
	bool ok;

	*matches = (struct matches){ 0 };
	ok = numbers != NULL && match(matches, frames, pattern, numbers) &&
	    rank(matches, run, numbers, limit);
	for (size_t i = 0; ok && matches->count > 0 && i < run.count; i++)
		for (uint32_t j = 0; ok && j < run.all[i].depth; j++)
			if (numbers[run.all[i].frames[j]] != NOT_SCORED)
				ok = add_to_match(
				    &matches
					 ->all[numbers[run.all[i].frames[j]]],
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

struct stack_range
match_stacks(const struct match *match, uint32_t series)
{
	return (stacks_of_group(&(struct stacks){ .all = match->stacks,
				    .count = match->stack_count },
	    series));
}

struct score
match_score(const struct match *match, uint32_t series)
{
	struct stack_range run = match_stacks(match, series);
	struct score score = { 0 };

	for (size_t i = 0; i < run.count; i++) {
		uint32_t leaf = stack_leaf(&run.all[i]);

		score.total += run.all[i].count;
		if (leaf >= match->first && leaf < match->end)
			score.self += run.all[i].count;
	}
	return (score);
}
