/* Names the places of the workers' tallies, and merges those into a profile. */
#include "compat/array.h"

#include "bounds.h"
#include "profile.h"
#include "tally.h"

static bool
merge_stacks(struct profile *profile, struct tally *tally,
    const struct frame_run *of_all_places)
{
	struct frame_run *runs = array_new(tally->places.row_count,
	    sizeof(*runs));
	bool ok = runs != NULL;

	for (uint32_t i = 0; ok && i < tally->places.row_count; i++)
		runs[i] = of_all_places[tally->rows_in_all[i]];
	ok = ok && stacks_add(&profile->stacks, &tally->stacks, runs, NULL);
	table_release(&tally->stacks);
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
	    &task->names);
	bool fits = true;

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
		profile->unselected += tallies->all[i].unselected;
		coverage_merge(coverage, &tallies->all[i].coverage);
	}
	profile->extent = coverage_extent(coverage, log);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.all[i];

		profile->samples += stack->count;
		if (profile->event == NULL)
			profile->groups.rows[stack->group].count +=
			    stack->count;
	}
}

static uint64_t
samples_in_log(const struct profile_task *task)
{
	const struct pmclog_event *event;
	uint64_t samples = 0;

	for (size_t i = 0; (event = pmclog_file_event(task->log, i)) != NULL;
	     i++)
		if (task->event == NULL || task->event == event)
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
	if (profile->samples + profile->unselected != samples_in_log(task))
		error.fault = PMCLOG_FAULT_CHANGED;
	return (error);
}

static void
trail_release(struct trail *trail)
{
	pmcimage_timeline_free(trail->timeline);
	free(trail->groups);
	table_release(&trail->places);
	free(trail->frames.runs);
	free(trail->frames.numbers);
	*trail = (struct trail){ NULL };
}

struct pmclog_error
profile_build(struct profile *profile, const struct profile_task *task)
{
	struct trail *trail = &profile->trail;
	struct pmclog_error error = { PMCLOG_FAULT_MEMORY };
	struct tallies tallies;

	*profile = (struct profile){ task->event, .trail = { task->log } };
	if ((trail->timeline = pmcimage_timeline_new(task->images,
		 task->log)) == NULL)
		return (timeline_error());
	if (task->event == NULL &&
	    (trail->groups = groups_of_counters(&profile->groups, task->log)) ==
		NULL)
		return (error);
	trail->rules = (struct chain_rules){ trail->timeline, task->event,
		task->selection, trail->groups,
		task->depth == 0 ? PMCLOG_DEPTH_MAX : task->depth,
		task->names.by_symbol };
	error = tallies_count(&tallies,
	    &(struct tally_task){ task->log, trail->rules }, task->jobs);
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
	*profile = (struct profile){ NULL };
}
