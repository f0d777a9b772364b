/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells whether chance alone could have made two sides differ. */
#pragma once

#include "libimage/select/batches.h"

/* The standard deviations that a change needs, if `rows` rows are tested. */
double noise_limit_for(size_t rows);

/*
 * Whether `seen` samples on each side fit one rate per unit of `exposure`,
 * within `limit` standard deviations. With `is_share`, the exposure is all the
 * samples of a side.
 */
bool is_sampling_noise(const double seen[2], const double exposure[2],
    bool is_share, double limit);

/* A value of one side, and its parts in that side's batches. */
struct observed {
	double value;
	uint32_t count; /* of batches */
	bool are_slices;
	bool is_whole_run;
	double counts[BATCHES_MAX];
	double exposures[BATCHES_MAX]; /* steady counts are proportional to
					  these */
};

/* Whether the values differ by no more than their batches vary. */
bool is_within_variation(const struct observed sides[2], double limit);
