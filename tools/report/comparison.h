/* What a study with a base knows besides its stacks. */
#ifndef REPORT_COMPARISON_H
#define REPORT_COMPARISON_H

#include "libimage/select/batches.h"
#include "unmatched.h"

/* What is compared. */
enum measure {
	MEASURE_DEFAULT, /* only as a request: by what the logs hold */
	MEASURE_SHARE,	 /* of the side's samples */
	MEASURE_TOTAL,	 /* in one run */
	MEASURE_PER_SECOND,
	MEASURES
};

/* What users call each. */
extern const char *const measure_words[MEASURES];

/* What a stack counts in one batch of its side. */
struct batch_count {
	uint32_t stack; /* its index among the sorted ones */
	uint32_t batch;
	uint64_t count;
};

struct change {
	double
	    points; /* the first less the second, in % of the second's whole */
	bool is_noise; /* chance alone could well have made them differ so */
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
void comparison_choose_measure(struct report *);

/*
 * Sets the rest, once the stacks are sorted. Until then `stack` in the counts
 * is a row of the stacks' table. Fails only when memory runs out.
 */
bool comparison_finish(struct report *);

void comparison_release(struct comparison *);

#endif
