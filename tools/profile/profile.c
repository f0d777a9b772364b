/* Names the places of the workers' tallies, and merges those into a profile. */
#include "compat/array.h"

#include "bounds.h"
#include "profile.h"
#include "tally.h"

static bool
merge_origins(struct profile *profile, const struct tallies *tallies)
{
	struct table all = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < tallies->count; i++)
		ok = table_merge(&all, &tallies->all[i].origins, NULL);
	ok = ok && origins_add_in_order(&profile->groups, &all);
	table_release(&all);
	return (ok);
}

static bool
merge_stacks(struct profile *profile, struct tally *tally,
    const struct frame_run *of_all_places)
{
	uint32_t origins = tally->origins.row_count;
	uint32_t *groups = array_new(origins, sizeof(*groups));
	struct frame_run *runs = array_new(tally->places.row_count,
	    sizeof(*runs));
	bool ok = runs != NULL && groups != NULL &&
	    table_merge(&profile->groups, &tally->origins, groups);

	for (uint32_t i = 0; ok && i < tally->places.row_count; i++)
		runs[i] = of_all_places[tally->rows_in_all[i]];
	ok = ok &&
	    stacks_add(&profile->stacks, &tally->stacks, runs,
		origins > 0 ? groups : NULL);
	table_release(&tally->stacks);
	free(groups);
	free(runs);
	return (ok);
}

static struct pmclog_error
merge(struct profile *profile, struct tallies *tallies,
    const struct profile_task *task)
{
	const struct table *stacks = &profile->stacks.table;
	struct frames_of_places *named = &profile->trail.frames;
	bool ok = frames_name(&profile->frames, named, &tallies->places,
		      &task->names, task->meter) &&
	    merge_origins(profile, tallies);
	bool fits = true;

	meter_begin(task->meter, "sorting", 0);
	if (task->keeps_trail)
		profile->trail.places = tallies->places;
	else
		table_release(&tallies->places);
	tallies->places = (struct table){ 0 };
	for (size_t i = 0; ok && i < tallies->count; i++)
		ok = merge_stacks(profile, &tallies->all[i], named->runs) &&
		    (fits = stacks->row_count <= DISTINCT_MAX);
	if (ok && stacks_sort(&profile->stacks))
		return ((struct pmclog_error){ PMCLOG_FAULT_NONE });
	return (fits ? (struct pmclog_error){ PMCLOG_FAULT_MEMORY } :
		       too_many(STACKS_OR_ADDRESSES));
}

static void
add_up(struct profile *profile, const struct tallies *tallies,
    const struct pmclog_file *log)
{
	struct coverage *coverage = &tallies->all[0].coverage;

	for (size_t i = 0; i < tallies->count; i++) {
		profile->empty_chains += tallies->all[i].empty_chains;
		unselected_add(&profile->unselected,
		    &tallies->all[i].unselected);
		coverage_merge(coverage, &tallies->all[i].coverage);
	}
	profile->extent = coverage_extent(coverage, log);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.all[i];

		profile->samples += stack->count;
		profile->groups.rows[stack->group].count += stack->count;
	}
}

uint64_t
profile_all_samples(const struct profile *profile)
{
	uint64_t samples = profile->samples;

	for (size_t i = 0; i < SERIES_MAX; i++)
		for (size_t j = 0; j < REASONS; j++)
			samples += profile->unselected.samples[i][j];
	return (samples);
}

static uint64_t
samples_in_log(const struct profile_task *task)
{
	const struct pmclog_event *event;
	uint64_t samples = 0;

	for (size_t i = 0; (event = pmclog_file_event(task->log, i)) != NULL;
	     i++)
		if (task->series == NULL || task->series[i] != NO_SERIES)
			samples += event->samples;
	return (samples);
}

static struct pmclog_error
finish(struct profile *profile, struct tallies *tallies,
    const struct profile_task *task)
{
	struct pmclog_error error = { PMCLOG_FAULT_MEMORY };

	if (review_places(&profile->review, &tallies->places,
		profile->trail.timeline))
		error = merge(profile, tallies, task);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	add_up(profile, tallies, task->log);
	if (profile_all_samples(profile) != samples_in_log(task))
		error.fault = PMCLOG_FAULT_CHANGED;
	return (error);
}

struct pmclog_error
profile_build(struct profile *profile, const struct profile_task *task)
{
	struct trail *trail = &profile->trail;
	struct pmclog_error error;
	struct tallies tallies;

	*profile = (struct profile){ 0 };
	error = trail_start(trail, &profile->groups, task);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	error = tallies_count(&tallies,
	    &(struct tally_task){ task->log, trail->rules,
		.meter = task->meter },
	    task->jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		error = finish(profile, &tallies, task);
	tallies_release(&tallies);
	if (!task->keeps_trail)
		trail_release(trail);
	return (error);
}

void
profile_release(struct profile *profile)
{
	table_release(&profile->groups);
	frames_release(&profile->frames);
	stacks_release(&profile->stacks);
	free(profile->review.all);
	trail_release(&profile->trail);
	*profile = (struct profile){ 0 };
}
