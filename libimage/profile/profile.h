/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The profile: the one model behind every output but the listings of records.
 * It holds the selected samples of a log as counted stacks. A stack has labels
 * and frames, and a frame has an image.
 */
#pragma once

#include "libimage/select/extent.h"

#include "capture.h"
#include "sampled_images.h"

/* The samples that the selectors left out. By counter, all are in series 0. */
struct unselected {
	uint64_t samples[SERIES_MAX][REASONS];
};

static inline void
unselected_add(struct unselected *sum, const struct unselected *more)
{
	for (size_t i = 0; i < SERIES_MAX; i++)
		for (size_t j = 0; j < REASONS; j++)
			sum->samples[i][j] += more->samples[i][j];
}

/* It points into the set of images. All zero is an empty profile. */
struct profile {
	struct stacks stacks;
	struct table labels; /* struct labels -> samples */
	struct frames frames;
	uint64_t samples;      /* the sum of the stacks' counts */
	uint64_t empty_chains; /* those of them that have no address */
	struct unselected unselected;

	/* About one log. profile_add() sums only capture.systems. */
	struct sampled_images sampled;
	struct capture capture;
	struct coverage coverage;
	struct extent extent;
	struct resolver resolver;
};

/*
 * Calls the two functions below, and then releases the resolver unless the
 * options keep it. The result is the same for any number of jobs. Release
 * `profile` even after an error.
 */
struct pmclog_error profile_build(struct profile *profile,
    const struct profile_options *options);

/* The first step: builds resolver.timeline. */
struct pmclog_error profile_start(struct profile *profile,
    const struct profile_options *options);

/* The second step: counts the samples, and names their places. */
struct pmclog_error profile_count(struct profile *profile);

/* The number of samples, selected or not. */
uint64_t profile_all_samples(const struct profile *profile);

/*
 * Adds `more`, which was built with the same labels and names, to `sum`. After
 * an error `sum` can only be released.
 */
struct pmclog_error profile_add(struct profile *sum,
    const struct profile *more);

/* Leaves an empty profile. */
void profile_release(struct profile *profile);
