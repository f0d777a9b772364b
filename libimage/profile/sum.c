/* Adds one profile to another. */
#include "libpmclog/support/array.h"

#include "count.h"
#include "libpmclog/support/bounds.h"
#include "profile.h"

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

struct pmclog_error
profile_add(struct profile *sum, const struct profile *more)
{
	uint32_t *groups = add_groups(&sum->groups, &more->groups);
	struct frames frames = { 0 };
	struct stacks stacks = { 0 };
	uint32_t *numbers = NULL;
	bool ok = groups != NULL &&
	    frames_join(&frames, &numbers, &sum->frames, &more->frames) &&
	    stacks_add(&stacks, &sum->stacks.table, numbers, NULL) &&
	    stacks_add(&stacks, &more->stacks.table,
		numbers + sum->frames.count, groups) &&
	    stacks_sort(&stacks, 1);

	free(groups);
	free(numbers);
	frames_release(&sum->frames);
	stacks_release(&sum->stacks);
	sum->frames = frames;
	sum->stacks = stacks;
	sum->samples += more->samples;
	unselected_add(&sum->unselected, &more->unselected);
	sum->capture.systems |= more->capture.systems;
	sum->empty_chains += more->empty_chains;
	if (!ok)
		return (memory_error_unless(false));
	return (check_counts(stacks.count, table_bytes(&stacks.table),
	    STACKS_OR_ADDRESSES));
}
