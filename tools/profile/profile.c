/* Has the workers count, and merges their tallies into a profile. */
#include "compat/array.h"

#include "bounds.h"
#include "profile.h"
#include "tally.h"

struct counting {
	struct tally_task task;
	struct tally *tallies;
	size_t tally_count;
};

static bool
count(struct worker *worker, void *context)
{
	struct counting *counting = context;
	struct tally tally = { 0 };
	bool ok = tally_count(&tally, worker, &counting->task);

	counting->tallies[worker_index(worker)] = tally;
	return (ok);
}

/* Adds a tally's places to all. The caller frees the array of their rows. */
static uint32_t *
merge_places(struct table *all, const struct table *places)
{
	uint32_t *rows = array_new(places->row_count, sizeof(*rows));

	for (uint32_t i = 0; rows != NULL && i < places->row_count; i++) {
		rows[i] = table_add(all, table_key(places, i),
		    sizeof(struct place), 0);
		if (rows[i] == TABLE_NO_ROW) {
			free(rows);
			return (NULL);
		}
	}
	return (rows);
}

static bool
merge_stacks(struct profile *profile, struct tally *tally, uint32_t *rows,
    const uint32_t *frame_of_row)
{
	bool ok;

	for (uint32_t i = 0; i < tally->places.row_count; i++)
		rows[i] = frame_of_row[rows[i]];
	ok = stacks_add(&profile->stacks, &tally->stacks, rows);
	table_release(&tally->stacks);
	return (ok);
}

/* Places are merged first, so that each is named once. */
static struct pmclog_error
merge(struct profile *profile, struct tally *tallies, size_t tally_count)
{
	uint32_t **rows = array_new(tally_count, sizeof(*rows));
	const struct table *stacks = &profile->stacks.table;
	bool ok = rows != NULL, fits = true;
	uint32_t *frame_of_row = NULL;
	struct table places = { 0 };

	for (size_t i = 0; ok && fits && i < tally_count; i++) {
		ok = (rows[i] = merge_places(&places, &tallies[i].places)) !=
		    NULL;
		fits = places.row_count <= DISTINCT_MAX;
	}
	ok = ok && fits &&
	    (frame_of_row = frames_name(&profile->frames, &places)) != NULL;
	table_release(&places);
	for (size_t i = 0; rows != NULL && i < tally_count; i++) {
		ok = ok &&
		    merge_stacks(profile, &tallies[i], rows[i], frame_of_row) &&
		    (fits = stacks->row_count <= DISTINCT_MAX);
		free(rows[i]);
	}
	free(rows);
	free(frame_of_row);
	if (ok && stacks_sort(&profile->stacks))
		return ((struct pmclog_error){ PMCLOG_FAULT_NONE });
	return (fits ? (struct pmclog_error){ PMCLOG_FAULT_MEMORY } :
		       too_many(STACKS_OR_ADDRESSES));
}

static void
add_up(struct profile *profile, const struct counting *counting)
{
	struct coverage *coverage = &counting->tallies[0].coverage;

	for (size_t i = 0; i < counting->tally_count; i++) {
		profile->empty_chains += counting->tallies[i].empty_chains;
		profile->unselected += counting->tallies[i].unselected;
		coverage_merge(coverage, &counting->tallies[i].coverage);
	}
	profile->extent = coverage_extent(coverage, counting->task.log);
	for (size_t i = 0; i < profile->stacks.count; i++)
		profile->samples += profile->stacks.all[i].count;
}

static struct pmclog_error
count_and_merge(struct profile *profile, struct counting *counting)
{
	struct pmclog_error error = workers_run(counting->task.log,
	    counting->tally_count, count, counting);

	if (error.fault == PMCLOG_FAULT_NONE)
		error = merge(profile, counting->tallies,
		    counting->tally_count);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	add_up(profile, counting);
	if (profile->samples + profile->unselected != profile->event->samples)
		error.fault = PMCLOG_FAULT_CHANGED;
	return (error);
}

struct pmclog_error
profile_build(struct profile *profile, const struct pmclog_file *log,
    struct pmcimage_set *images, const struct pmclog_event *event,
    const struct selection *selection, unsigned jobs)
{
	struct pmcimage_timeline *timeline = pmcimage_timeline_new(images, log);
	struct pmclog_error error = { PMCLOG_FAULT_MEMORY };
	struct counting counting = { { log, timeline, event, selection } };

	*profile = (struct profile){ .event = event };
	if (timeline == NULL)
		return (timeline_error());
	counting.tally_count = workers_count(log, jobs);
	counting.tallies = array_new(counting.tally_count,
	    sizeof(struct tally));
	if (counting.tallies != NULL) {
		error = count_and_merge(profile, &counting);
		for (size_t i = 0; i < counting.tally_count; i++)
			tally_release(&counting.tallies[i]);
	}
	free(counting.tallies);
	pmcimage_timeline_free(timeline);
	return (error);
}

void
profile_release(struct profile *profile)
{
	frames_release(&profile->frames);
	stacks_release(&profile->stacks);
}
