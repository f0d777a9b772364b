/* Adds one profile to another. */
#include "compat/array.h"

#include "bounds.h"
#include "profile.h"
#include "tally.h"

/* Returns the number of each in the sum, to free; or NULL. */
static uint32_t *
add_groups(struct table *sum, const struct table *groups)
{
	uint32_t *numbers = array_new(groups->row_count, sizeof(*numbers));

	if (numbers != NULL && !table_merge(sum, groups, numbers)) {
		free(numbers);
		return (NULL);
	}
	return (numbers);
}

static bool
add_stacks(struct stacks *stacks, const struct profile *profile,
    const uint32_t *frames, const uint32_t *groups)
{
	struct frame_run *runs = array_new(profile->frames.count,
	    sizeof(*runs));
	bool ok = runs != NULL;

	for (size_t i = 0; ok && i < profile->frames.count; i++)
		runs[i] = (struct frame_run){ &frames[i], 1 };
	ok = ok && stacks_add(stacks, &profile->stacks.table, runs, groups);
	free(runs);
	return (ok);
}

struct pmclog_error
profile_add(struct profile *sum, const struct profile *more)
{
	uint32_t *groups = add_groups(&sum->groups, &more->groups);
	struct frames frames = { NULL };
	struct stacks stacks = { 0 };
	uint32_t *numbers = NULL;
	bool ok = groups != NULL &&
	    frames_join(&frames, &numbers, &sum->frames, &more->frames) &&
	    add_stacks(&stacks, sum, numbers, NULL) &&
	    add_stacks(&stacks, more, numbers + sum->frames.count, groups) &&
	    stacks_sort(&stacks);

	free(groups);
	free(numbers);
	frames_release(&sum->frames);
	stacks_release(&sum->stacks);
	sum->frames = frames;
	sum->stacks = stacks;
	sum->samples += more->samples;
	unselected_add(&sum->unselected, &more->unselected);
	sum->empty_chains += more->empty_chains;
	if (stacks.count > DISTINCT_MAX)
		return (too_many(STACKS_OR_ADDRESSES));
	return (memory_error_unless(ok));
}
