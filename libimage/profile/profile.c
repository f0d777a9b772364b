/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds a profile from the workers' counts, and sums profiles. */
#include "libpmclog/support/bounds.h"
#include "libpmclog/support/error.h"

#include "libimage/profile/counting/count.h"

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
		    &(struct naming_task){ .places = &counts->places,
			.order = order,
			.style = &options->names,
			.jobs = options->jobs,
			.meter = options->meter }));

	free(order);
	if (options->keeps_resolver)
		resolver->places = counts->places;
	else
		places_release(&counts->places);
	counts->places = (struct places){ .all = NULL };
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
	struct pmclog_error error;

	meter_begin(options->meter, "sorting", 0);
	if (is_error(error = counts_make_stacks(counts, profile)))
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
	    stacks_add(&stacks, &sum->stacks, numbers, NULL) &&
	    stacks_add(&stacks, &more->stacks, numbers + sum->frames.count,
		groups) &&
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
