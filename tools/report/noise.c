/* SPDX-License-Identifier: BSD-2-Clause */
/* The two tests that a change must pass. docs/comparisons.md explains them. */
#include <math.h>

#include "libpmclog/support/array.h"

#include "noise.h"

#define LIMIT_MIN 3

/* The chance that any row of a comparison is marked by sampling alone. */
#define FALSE_ALARMS 0.01

/*
 * Two or three runs say so little about their variance that Student's t would
 * pass a threefold slowdown. So they count as if there were this many more.
 */
#define EXTRA_FREEDOM 3

/* A phase has two edges, each of which may fall inside a slice. */
#define EDGE_STEPS 4

/* Of normal noise, the steps that are left have this part of the variance. */
#define TRIMMED_PART 0.57

/* A value has phases if it varies this many times less away from the edges. */
#define PHASE_CONTRAST 8

/* Slices that follow each other are taken to be correlated by at most this. */
#define CORRELATION_MAX 0.6

/*
 * A whole run has all phases of its program, however unevenly they fall into
 * slices. So its relative standard deviation is taken to be at most this.
 */
#define WHOLE_RUN_DEVIATION_MAX 0.05

double
noise_limit_for(size_t rows)
{
	double limit = LIMIT_MIN;

	while ((double)rows * erfc(limit / sqrt(2)) > FALSE_ALARMS)
		limit += 0.05;
	return (limit);
}

static double
term(double seen, double expected)
{
	return (seen > 0 ? seen * log(seen / expected) : 0);
}

/* A G-test. Yates's half a sample keeps small counts from proving much. */
bool
is_sampling_noise(const double seen[2], const double exposure[2], bool is_share,
    double limit)
{
	double pooled = (seen[0] + seen[1]) / (exposure[0] + exposure[1]);
	double excess = seen[0] - pooled * exposure[0], statistic = 0;

	if (!(fabs(excess) > 0.5))
		return (true);
	excess -= copysign(0.5, excess);
	for (int i = 0; i < 2; i++) {
		double expected = pooled * exposure[i];
		double corrected = expected + (i == 0 ? excess : -excess);

		statistic += 2 * term(corrected, expected);
		if (is_share)
			statistic += 2 *
			    term(exposure[i] - corrected,
				exposure[i] - expected);
	}
	return (statistic < limit * limit);
}

/* Estimates of the variance of one side's value. */
struct spread {
	uint32_t count;	 /* of batches */
	double plain;	 /* from the batches as independent */
	double steps;	 /* from the differences of neighbours */
	double interior; /* the same, without the largest */
};

static int
by_size(const void *left, const void *right)
{
	return (COMPARE(*(const double *)left, *(const double *)right));
}

static struct spread
spread_of(const struct observed *side)
{
	double errors[BATCHES_MAX], steps[BATCHES_MAX], sum = 0, exposure = 0;
	struct spread spread = { 0 };
	uint32_t n = 0;

	for (uint32_t i = 0; i < side->count; i++) {
		sum += side->counts[i];
		exposure += side->exposures[i];
	}
	for (uint32_t i = 0; i < side->count; i++)
		if (side->exposures[i] > 0 || side->counts[i] > 0)
			errors[n++] = sum == 0 || exposure == 0 ? 0 :
								  side->value *
				(side->counts[i] / sum -
				    side->exposures[i] / exposure);
	if ((spread.count = n) < 2)
		return (spread);
	/*
	 * The last is next to the first, so that a burst there has two edges.
	 */
	for (uint32_t i = 0; i < n; i++) {
		steps[i] = pow(errors[i] - errors[(i + 1) % n], 2) / 2;
		spread.steps += steps[i];
		spread.plain += errors[i] * errors[i] * n / (n - 1);
	}
	spread.interior = spread.steps;
	if (n < 4 * EDGE_STEPS)
		return (spread);
	qsort(steps, n, sizeof(*steps), by_size);
	spread.interior = 0;
	for (uint32_t i = 0; i < n - EDGE_STEPS; i++)
		spread.interior += steps[i] * n / (n - EDGE_STEPS) /
		    TRIMMED_PART;
	return (spread);
}

/* Whether the value is steady but for one interval. */
static bool
has_stretch(struct spread spread)
{
	return (spread.interior * PHASE_CONTRAST < spread.plain);
}

/* Whether that interval spans several slices, and so is no mere burst. */
static bool
has_phase(const struct observed *side, struct spread spread)
{
	return (side->are_slices && has_stretch(spread) &&
	    spread.steps < spread.plain / 2);
}

/* A phase that both sides have is part of the workload, and no noise. */
static double
variance_of_slices(const struct observed *side, struct spread spread,
    bool phase_is_shared)
{
	double variance = 0, correlation;

	if (phase_is_shared) {
		variance = spread.interior;
	} else if (has_stretch(spread)) {
		variance = spread.steps;
	} else if (spread.plain > 0) {
		correlation = fmin(fmax(1 - spread.steps / spread.plain, 0),
		    CORRELATION_MAX);
		variance = spread.plain * (1 + correlation) / (1 - correlation);
	}
	return (side->is_whole_run ?
		fmin(variance, pow(WHOLE_RUN_DEVIATION_MAX * side->value, 2)) :
		variance);
}

/* Wallace's approximation of the normal deviate that is as rare as t. */
static double
deviations_of(double t, double freedom)
{
	return (sqrt(freedom * log1p(t * t / freedom)) * (8 * freedom + 1) /
	    (8 * freedom + 3));
}

static bool
has_runs(const struct observed *side, struct spread spread)
{
	return (!side->are_slices && spread.count > 1);
}

bool
is_within_variation(const struct observed sides[2], double limit)
{
	const struct spread spreads[] = { spread_of(&sides[0]),
		spread_of(&sides[1]) };
	bool phase_is_shared = has_phase(&sides[0], spreads[0]) &&
	    has_phase(&sides[1], spreads[1]);
	double variance = 0, freedom = EXTRA_FREEDOM;

	for (int i = 0; i < 2; i++) {
		struct spread own = spreads[i], other = spreads[!i];

		if (has_runs(&sides[i], own)) {
			variance += own.plain;
			freedom += own.count - 1;
		} else if (has_runs(&sides[!i], other)) {
			/* A lone run varies as one of the other side's does. */
			variance += other.plain * other.count;
		} else if (own.count > 1) {
			variance += variance_of_slices(&sides[i], own,
			    phase_is_shared);
			freedom += own.count - 1;
		}
	}
	return (variance > 0 &&
	    deviations_of((sides[0].value - sides[1].value) / sqrt(variance),
		freedom) < limit);
}
