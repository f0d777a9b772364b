/* How a count in the first series of a pair stands to one in the second. */
#ifndef REPORT_CHANGE_H
#define REPORT_CHANGE_H

#include "report.h"
#include "scores.h"

/*
 * The change between two counts, one of each series. Only the noise of sampling
 * is considered, which is all that a ratio of two events has.
 */
struct change change_of(const struct report *, uint64_t first, uint64_t second);

/*
 * The same between some stacks of the new logs and some of the base, with all
 * of the noise. Each run has copies of the study's sorted stacks, or none.
 */
struct change change_of_stacks(const struct report *, struct stack_run first,
    struct stack_run second);

/* The same for the self counts of all frames that are not `excluded`. */
struct change change_of_others(const struct report *, const bool *excluded);

/* A count of one series in the measure of the comparison. */
static inline double
value_of(const struct report *report, size_t series, uint64_t count)
{
	return ((double)count * report->comparison.scales[series]);
}

/* That value as a percentage of the base's whole. */
double percent_of_base(const struct report *, size_t series, uint64_t count);

/* What a count of the base is worth in counts of the new logs. */
static inline double
base_scale(const struct report *report)
{
	return (report->comparison.scales[1] / report->comparison.scales[0]);
}

/* Whether the sides had the same events, either in a run or in a second. */
bool whole_is_steady(const struct report *);

/*
 * Of events, if both rates are known; or else of samples. It may be infinite.
 */
double ratio_of(const struct report *, uint64_t first, uint64_t second);

static inline bool
ratio_is_of_events(const struct report *report)
{
	return (report->series[0].rate != 0 && report->series[1].rate != 0);
}

/* A frame that is in either series. */
struct changed_frame {
	const struct frame *frame;
	struct score scores[2];
	struct change self, total;
	bool is_unmatched; /* it stands for all functions of an image */
};

struct changes {
	struct changed_frame *all; /* to free; NULL if memory ran out */
	size_t count;
};

/* Those beyond noise first, and then by the size of the change in self. */
struct changes changes_find(const struct report *);

/* For qsort: the same order, and that by total. */
int changes_by_self(const void *, const void *);
int changes_by_total(const void *, const void *);

#endif
