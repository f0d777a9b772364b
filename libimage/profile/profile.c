/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds a profile from the workers' counts, and sums profiles. */
#include "libpmclog/support/error.h"
#include "libpmclog/support/thread_pool.h"

#include "count.h"

static bool
merge_labels(struct profile *profile, const struct counts *counts)
{
	struct table all = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < counts->worker_count; i++)
		ok = table_merge(&all, &counts->workers[i].labels, NULL);
	ok = ok && labels_add_in_order(&profile->labels, &all);
	table_release(&all);
	return (ok);
}

struct naming {
	const struct profile *profile;
	struct counts *counts;
	struct merger stacks;
};

/* Turns one worker's raw stacks into stacks of frames. */
static bool
name_stacks(void *context, size_t index)
{
	struct naming *naming = context;
	const struct place_frames *named = &naming->profile->resolver.frames;
	struct worker_counts *worker = &naming->counts->workers[index];
	const struct table *labels = &worker->labels;
	uint32_t *groups = array_new(labels->row_count, sizeof(*groups));
	uint32_t *list_of = worker->merged_rows;
	bool ok;

	if (groups == NULL)
		return (false);
	for (uint32_t i = 0; i < labels->row_count; i++)
		groups[i] = labels_find(&naming->profile->labels,
		    labels_at(labels, i));
	for (uint32_t i = 0; i < worker->place_count; i++)
		list_of[i] = named->list_of[list_of[i]];
	ok = raw_stacks_name_into(&worker->raw, &naming->stacks, named->lists,
	    list_of, labels->row_count > 0 ? groups : NULL);
	raw_stacks_release(&worker->raw);
	free(groups);
	return (ok);
}

static struct pmclog_error
merge_stacks(struct profile *profile, struct counts *counts)
{
	size_t workers = counts->worker_count;
	struct naming naming = { .profile = profile,
		.counts = counts,
		.stacks = merger_start(workers, STACKS_OR_ADDRESSES) };
	bool ok = parallel_for(workers, workers, name_stacks, &naming);
	struct pmclog_error error = merger_finish(&naming.stacks,
	    &profile->stacks.table, memory_error_unless(ok));

	if (is_error(error))
		return (error);
	return (memory_error_unless(stacks_sort(&profile->stacks, workers)));
}

static bool
name_places(struct profile *profile, struct counts *counts)
{
	struct resolver *resolver = &profile->resolver;
	const struct profile_options *options = &resolver->options;
	uint32_t *order = places_in_order(&counts->places);
	bool ok = order != NULL &&
	    sampled_images_of_places(&profile->sampled, &counts->places, order,
		resolver->timeline) &&
	    (options->images_only ||
		frames_name(&profile->frames, &resolver->frames,
		    &counts->places, order, &options->names, options->meter));

	free(order);
	if (options->keeps_resolver)
		table_swap(&resolver->places, &counts->places);
	table_release(&counts->places);
	return (ok);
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

static struct pmclog_error
build_stacks(struct profile *profile, struct counts *counts)
{
	const struct profile_options *options = &profile->resolver.options;
	struct pmclog_error error = memory_error_unless(merge_labels(profile,
	    counts));

	meter_begin(options->meter, "sorting", 0);
	if (is_error(error) ||
	    (error = merge_stacks(profile, counts)).fault != PMCLOG_FAULT_NONE)
		return (error);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.all[i];

		profile->samples += stack->count;
		profile->labels.rows[stack->group].count += stack->count;
	}
	profile->extent = coverage_selected(&profile->coverage, options->log,
	    options->selection);
	if (profile_all_samples(profile) !=
	    samples_of_series(options->log, options->series))
		error.fault = PMCLOG_FAULT_CHANGED;
	return (error);
}

struct pmclog_error
profile_start(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){ 0 };
	return (resolver_start(&profile->resolver, &profile->labels, options));
}

struct pmclog_error
profile_count(struct profile *profile)
{
	struct counts counts = { 0 };
	struct pmclog_error error = counts_collect(&counts, profile);

	if (!is_error(error))
		error = memory_error_unless(name_places(profile, &counts));
	if (!is_error(error) && !profile->resolver.options.images_only)
		error = build_stacks(profile, &counts);
	counts_release(&counts);
	return (error);
}

struct pmclog_error
profile_build(struct profile *profile, const struct profile_options *options)
{
	struct pmclog_error error = profile_start(profile, options);

	if (!is_error(error))
		error = profile_count(profile);
	if (!options->keeps_resolver)
		resolver_release(&profile->resolver);
	return (error);
}

void
profile_release(struct profile *profile)
{
	table_release(&profile->labels);
	frames_release(&profile->frames);
	stacks_release(&profile->stacks);
	free(profile->sampled.all);
	capture_release(&profile->capture);
	coverage_release(&profile->coverage);
	resolver_release(&profile->resolver);
	*profile = (struct profile){ 0 };
}

struct pmclog_error
profile_add(struct profile *sum, const struct profile *more)
{
	uint32_t *groups = array_new(more->labels.row_count, sizeof(*groups));
	struct frames frames = { 0 };
	struct stacks stacks = { 0 };
	uint32_t *numbers = NULL;
	bool ok = groups != NULL &&
	    table_merge(&sum->labels, &more->labels, groups) &&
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
		return (memory_error());
	return (check_counts(stacks.count, table_bytes(&stacks.table),
	    STACKS_OR_ADDRESSES));
}
