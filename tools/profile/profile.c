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
	ok = ok && stacks_add(&profile->stacks, &tally->stacks, runs);
	table_release(&tally->stacks);
	free(runs);
	return (ok);
}

static struct pmclog_error
merge(struct profile *profile, struct tallies *tallies,
    const struct name_style *style)
{
	const struct table *stacks = &profile->stacks.table;
	struct frames_of_places named;
	bool ok = frames_name(&profile->frames, &named, &tallies->places,
	    style);
	bool fits = true;

	table_release(&tallies->places);
	for (size_t i = 0; ok && i < tallies->count; i++)
		ok = merge_stacks(profile, &tallies->all[i], named.runs) &&
		    (fits = stacks->row_count <= DISTINCT_MAX);
	free(named.runs);
	free(named.numbers);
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
	for (size_t i = 0; i < profile->stacks.count; i++)
		profile->samples += profile->stacks.all[i].count;
}

static struct pmclog_error
finish(struct profile *profile, struct tallies *tallies,
    const struct tally_task *task, const struct name_style *style)
{
	struct pmclog_error error = { PMCLOG_FAULT_MEMORY };

	if (review_places(&profile->review, &tallies->places, task->timeline))
		error = merge(profile, tallies, style);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	add_up(profile, tallies, task->log);
	if (profile->samples + profile->unselected != profile->event->samples)
		error.fault = PMCLOG_FAULT_CHANGED;
	return (error);
}

struct pmclog_error
profile_build(struct profile *profile, const struct profile_task *asked)
{
	struct pmcimage_timeline *timeline =
	    pmcimage_timeline_new(asked->images, asked->log);
	struct tally_task task = { asked->log, timeline, asked->event,
		asked->selection };
	struct pmclog_error error;
	struct tallies tallies;

	*profile = (struct profile){ .event = asked->event };
	if (timeline == NULL)
		return (timeline_error());
	error = tallies_count(&tallies, &task, asked->jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		error = finish(profile, &tallies, &task, &asked->names);
	tallies_release(&tallies);
	pmcimage_timeline_free(timeline);
	return (error);
}

void
profile_release(struct profile *profile)
{
	frames_release(&profile->frames);
	stacks_release(&profile->stacks);
	free(profile->review.all);
}
