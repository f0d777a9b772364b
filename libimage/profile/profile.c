/* Names the places of the workers' tallies, and merges those into a profile. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/thread_pool.h"

#include "count.h"
#include "libpmclog/support/bounds.h"
#include "profile.h"

static bool
merge_origins(struct profile *profile, const struct tallies *tallies)
{
	struct table all = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < tallies->count; i++)
		ok = table_merge(&all, &tallies->all[i].origins, NULL);
	ok = ok && labels_add_in_order(&profile->groups, &all);
	table_release(&all);
	return (ok);
}

struct naming {
	const struct profile *profile;
	struct worker_counts *tallies;
	struct merger stacks;
};

/* Each worker's stacks are named apart, on a thread. */
static bool
name_stacks(void *context, size_t index)
{
	struct naming *naming = context;
	const struct frames_of_places *named =
	    &naming->profile->resolver.frames;
	struct worker_counts *counts = &naming->tallies[index];
	const struct table *origins = &counts->origins;
	uint32_t *groups = array_new(origins->row_count, sizeof(*groups));
	uint32_t *run_of = counts->rows_in_all;
	bool ok;

	if (groups == NULL)
		return (false);
	for (uint32_t i = 0; i < origins->row_count; i++)
		groups[i] = table_find(&naming->profile->groups,
		    labels_at(origins, i), labels_size(labels_at(origins, i)));
	for (uint32_t i = 0; i < counts->place_count; i++)
		run_of[i] = named->run_of[run_of[i]];
	ok = raw_stacks_name_into(&counts->raw, &naming->stacks, named->runs,
	    run_of, origins->row_count > 0 ? groups : NULL);
	raw_stacks_release(&counts->raw);
	free(groups);
	return (ok);
}

static struct pmclog_error
merge_stacks(struct profile *profile, struct tallies *tallies)
{
	struct naming naming = { .profile = profile,
		.tallies = tallies->all,
		.stacks = merger_start(tallies->count, STACKS_OR_ADDRESSES) };
	bool ok = parallel_for(tallies->count, tallies->count, name_stacks,
	    &naming);
	struct pmclog_error error = merger_finish(&naming.stacks,
	    &profile->stacks.table, memory_error_unless(ok));

	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	return (memory_error_unless(stacks_sort(&profile->stacks,
	    tallies->count)));
}

static struct pmclog_error
merge(struct profile *profile, struct tallies *tallies,
    const struct profile_task *task)
{
	if (!frames_name(&profile->frames, &profile->resolver.frames,
		&tallies->places, tallies->order, &task->names, task->meter) ||
	    !merge_origins(profile, tallies))
		return (memory_error_unless(false));
	meter_begin(task->meter, "sorting", 0);
	if (task->keeps_resolver)
		table_swap(&profile->resolver.places, &tallies->places);
	table_release(&tallies->places);
	return (merge_stacks(profile, tallies));
}

static void
add_up(struct profile *profile, struct tallies *tallies,
    const struct profile_task *task)
{
	for (size_t i = 0; i < tallies->count; i++) {
		profile->empty_chains += tallies->all[i].empty_chains;
		unselected_add(&profile->unselected,
		    &tallies->all[i].unselected);
	}
	profile->extent = coverage_selected(&tallies->coverage, task->log,
	    task->selection);
	profile->capture = capture_move(&tallies->capture);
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
	struct pmclog_error error = { .fault = PMCLOG_FAULT_MEMORY };

	if (sampled_images_of_places(&profile->sampled, &tallies->places,
		tallies->order, profile->resolver.timeline))
		error = merge(profile, tallies, task);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	add_up(profile, tallies, task);
	if (profile_all_samples(profile) != samples_in_log(task))
		error.fault = PMCLOG_FAULT_CHANGED;
	return (error);
}

struct pmclog_error
profile_build(struct profile *profile, const struct profile_task *task)
{
	struct resolver *resolver = &profile->resolver;
	struct pmclog_error error;
	struct tallies tallies;

	*profile = (struct profile){ 0 };
	error = resolver_start(resolver, &profile->groups, task);
	if (error.fault != PMCLOG_FAULT_NONE)
		return (error);
	error = tallies_count(&tallies,
	    &(struct tally_task){ .log = task->log,
		.rules = resolver->rules,
		.meter = task->meter },
	    task->jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		error = finish(profile, &tallies, task);
	tallies_release(&tallies);
	if (!task->keeps_resolver)
		resolver_release(resolver);
	return (error);
}

void
profile_release(struct profile *profile)
{
	table_release(&profile->groups);
	frames_release(&profile->frames);
	stacks_release(&profile->stacks);
	free(profile->sampled.all);
	capture_release(&profile->capture);
	resolver_release(&profile->resolver);
	*profile = (struct profile){ 0 };
}
