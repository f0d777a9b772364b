/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The counting pass. Each worker counts the selected samples of its blocks as
 * raw stacks; then the workers' places are merged, so that each is named once.
 */
#pragma once

#include "libimage/profile/profile.h"
#include "raw_stacks.h"

/* What a limit's error says there are too many of. */
#define STACKS_OR_ADDRESSES "distinct stacks or addresses"

struct worker_counts {
	struct raw_stacks raw;
	struct table
	    labels; /* its groups, with no CPU, if there is a label mask */
	uint32_t
	    *merged_rows; /* a row of raw.places -> that in counts.places */
	uint32_t place_count;
	uint64_t empty_chains;
	struct unselected unselected;
	struct coverage coverage;
	struct capture_count capture;
};

/* All zero is empty. */
struct counts {
	struct worker_counts *workers;
	size_t worker_count;
	struct places places;
};

/*
 * Counts the log of a started `profile` into the empty `counts`, and fills in
 * the profile's totals. Release `counts` even after an error.
 */
struct pmclog_error counts_collect(struct counts *counts,
    struct profile *profile);
void counts_release(struct counts *counts);

/*
 * Makes the labels and the sorted stacks of `profile`, whose places have been
 * named. It releases the workers' raw stacks.
 */
struct pmclog_error counts_make_stacks(struct counts *counts,
    struct profile *profile);
