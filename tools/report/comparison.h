/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Comparisons: how a count in the first series of a report differs from one in
 * the second, which is the base or the divisor of a ratio.
 */
#pragma once

#include "scores.h"
#include "unmatched.h"

/* What is compared. */
enum measure {
	MEASURE_DEFAULT, /* only as a request: by what the logs hold */
	MEASURE_SHARE,	 /* of the side's samples */
	MEASURE_TOTAL,	 /* in one run */
	MEASURE_PER_SECOND,
	MEASURES
};

/* The name of each, as --measure takes it. */
extern const char *const measure_words[MEASURES];

/* What a stack counts in one batch of its side. */
struct batch_count {
	uint32_t stack; /* its index among the sorted ones */
	uint32_t batch;
	uint64_t count;
};

struct change {
	double points; /* first minus second, in % of the second's total */
	bool is_noise; /* chance alone could explain it */
};

/* Its arrays of two are by series: the new logs, and then the base. */
struct comparison {
	enum measure measure;
	double scales[2]; /* a count times this is its value in that measure */
	double limit;	  /* of noise, in standard deviations */
	struct batch_count *counts; /* by stack; to free */
	size_t count_count;
	double batch_totals[2][BATCHES_MAX];
	struct unmatched unmatched;
	struct change whole;
	size_t changed_frames; /* beyond noise, in self or in total */
};

struct report;

/*
 * Sets the measure, once the rates of the series are known. It is the share if
 * the logs lack what the requested one needs.
 */
void comparison_choose_measure(struct report *report);

/*
 * Sets the rest, once the stacks are sorted. Until then `stack` in the counts
 * is a row of the stacks' table. Fails only if out of memory.
 */
bool comparison_finish(struct report *report);

void comparison_release(struct comparison *comparison);

/*
 * The change between two counts, one of each series. Only the noise of sampling
 * is considered, which is all that a ratio of two events has.
 */
struct change change_of(const struct report *report, uint64_t first,
    uint64_t second);

/*
 * The same between some stacks of the new logs and some of the base, with all
 * of the noise. Each range has copies of the report's stacks, or none.
 */
struct change change_of_stacks(const struct report *report,
    struct stack_range first, struct stack_range second);

/* The same for the self counts of all frames that are not `excluded`. */
struct change change_of_others(const struct report *report,
    const bool *excluded);

/* The value of `count` in `series`, as a percentage of the base's whole. */
double percent_of_base(const struct report *report, size_t series,
    uint64_t count);

/* Whether the sides had the same events, either in a run or in a second. */
bool whole_is_steady(const struct report *report);

/*
 * Of events, if both rates are known; or else of samples. It may be infinite.
 */
double ratio_of(const struct report *report, uint64_t first, uint64_t second);

/* A frame that is in either series. */
struct changed_frame {
	const struct frame *frame;
	struct score scores[2];
	struct change self, total;
	bool is_unmatched; /* it stands for all functions of an image */
};

struct changes {
	struct changed_frame *all; /* to free; NULL if out of memory */
	size_t count;
};

/* Those beyond noise first, and then by the size of the change in self. */
struct changes changes_find(const struct report *report);

/* For qsort: the same order, and that by total. */
int changes_by_self(const void *left, const void *right);
int changes_by_total(const void *left, const void *right);

/* The stacks of the base that the new logs lack. */
struct base_only {
	struct stack *all; /* sorted; to free, and NULL if out of memory */
	size_t count;
	uint64_t sum;	/* of their counts */
	uint64_t faint; /* and of those that were left out */
};

/*
 * Most deep stacks occur once, so two runs of one program share few. So a
 * branch is left out if it has less than `share` of the base, its absence is
 * within noise, and all its functions are still sampled elsewhere.
 */
struct base_only base_only_find(const struct report *report, double share);
