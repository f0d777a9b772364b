/* Has the workers count, and merges their places so that each is named once. */
#include "libpmclog/support/array.h"

#include "count.h"
#include "libpmclog/support/bounds.h"
#include "placeorder.h"

struct counting {
	struct tally_task task;
	struct worker_counts *all;
};

static bool
count(struct worker *worker, void *context)
{
	struct counting *counting = context;
	struct worker_counts counts = { 0 };
	bool ok = tally_count(&counts, worker, &counting->task);

	counting->all[worker_index(worker)] = counts;
	return (ok);
}

/* Once some stacks are shared, all must be, for the limits to hold exactly. */
static struct pmclog_error
count_all(struct counting *counting, size_t workers)
{
	struct shared_stacks shared = { .workers = workers,
		.lock = PTHREAD_MUTEX_INITIALIZER };
	struct worker_counts *all = counting->all;
	struct pmclog_error error;

	counting->task.shared = &shared;
	error = workers_run(counting->task.log, workers, count, counting);
	counting->task.shared = NULL;
	if (shared.raw.places.row_count > 0) {
		for (size_t i = 0;
		     i < workers && error.fault == PMCLOG_FAULT_NONE; i++)
			error = tally_hand_over(&all[i], &shared);
		raw_stacks_release(&all[0].raw);
		all[0].raw = shared.raw;
		table_swap(&all[0].origins, &shared.origins);
	} else {
		raw_stacks_release(&shared.raw);
	}
	table_release(&shared.origins);
	pthread_mutex_destroy(&shared.lock);
	return (error);
}

static bool
merge_places(struct table *all, struct worker_counts *counts)
{
	struct table *places = &counts->raw.places;

	counts->place_count = places->row_count;
	counts->rows_in_all = array_new(places->row_count, sizeof(uint32_t));
	return (counts->rows_in_all != NULL &&
	    table_absorb(all, places, counts->rows_in_all));
}

struct pmclog_error
tallies_count(struct tallies *tallies, const struct tally_task *task,
    unsigned jobs)
{
	size_t workers = workers_count(task->log, jobs);
	struct counting counting = { .task = *task,
		.all = array_new(workers, sizeof(struct worker_counts)) };
	struct pmclog_error error = { .fault = PMCLOG_FAULT_MEMORY };

	*tallies = (struct tallies){ .all = counting.all };
	if (counting.all == NULL)
		return (error);
	tallies->count = workers;
	if (!coverage_init(&tallies->coverage, task->log) ||
	    (tallies->idle_pids = idle_pids_find(task->log)) == NULL)
		return (error);
	counting.task.idle_pids = tallies->idle_pids;
	meter_begin(task->meter, "counting", pmclog_file_blocks(task->log));
	error = count_all(&counting, workers);
	for (size_t i = 0; i < workers && error.fault == PMCLOG_FAULT_NONE;
	     i++) {
		coverage_merge(&tallies->coverage, &tallies->all[i].coverage);
		if (!capture_count_finish(&tallies->all[i].capture,
			&tallies->capture) ||
		    !merge_places(&tallies->places, &tallies->all[i]))
			error.fault = PMCLOG_FAULT_MEMORY;
		else if (tallies->places.row_count > ADDRESSES_MAX)
			error = too_many_addresses();
	}
	if (error.fault == PMCLOG_FAULT_NONE &&
	    (tallies->order = places_in_order(&tallies->places)) == NULL)
		error.fault = PMCLOG_FAULT_MEMORY;
	return (error);
}

void
tallies_release(struct tallies *tallies)
{
	for (size_t i = 0; i < tallies->count; i++)
		tally_release(&tallies->all[i]);
	free(tallies->all);
	free(tallies->order);
	free(tallies->idle_pids);
	capture_release(&tallies->capture);
	coverage_release(&tallies->coverage);
	table_release(&tallies->places);
}
