/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A report: the profiles of one or more logs, summed, filtered and arranged for
 * a format. Its samples are in series, which are never summed together: one for
 * each event, or the two sides of a comparison.
 */
#pragma once

#include "comparison.h"
#include "libimage/analysis/unresolved.h"
#include "problems.h"
#include "tuples.h"

/* What series 1 is to series 0. */
enum pairing {
	PAIRING_NONE,
	PAIRING_BASE,	/* the same event, in the logs to compare with */
	PAIRING_DIVISOR /* another event of the same logs */
};

/* A label frame, at the root of a stack, shows one of these. */
enum label_kind {
	LABEL_COMMAND, /* all processes of one name */
	LABEL_PROCESS,
	LABEL_THREAD,
	LABEL_CPU,
	LABEL_JAIL,
	LABEL_TIME, /* a slice of it */
	LABEL_KINDS
};

/* The label of a CPU is this and its number. */
#define CPU_LABEL "CPU "

/* The name of each kind, as --split takes it, and then NULL. */
extern const char *const label_words[];

/* How to arrange the stacks. All zero leaves them as they are. */
struct report_options {
	enum pairing pairing;
	enum measure measure; /* of a comparison with a base */
	unsigned selectors;   /* a bit for the reason of each that was given */
	struct stack_filter filter;
	enum label_kind labels[LABEL_KINDS]; /* to put at the root */
	size_t label_count;
	enum {
		GRAIN_FRAMES,
		GRAIN_ADDRESSES, /* the profiles must be by address */
		GRAIN_IMAGES,
		GRAIN_LABELS /* a stack has only label frames */
	} grain;
	uint64_t step;	   /* of LABEL_TIME, in nanoseconds */
	bool makes_tuples; /* of the labels and each frame */
	bool drops_lines;  /* which only the replayable profiles keep */
	bool reversed;
	bool keeps_labels; /* groups stay labels, and counts stay samples */
};

struct series {
	char event[EVENT_NAME_SIZE];
	bool is_named;
	/* Of the event in the first log that has it. */
	bool is_certain; /* it has a name that is not assumed */
	uint32_t number;
	char cpuid[PMCLOG_NAME_MAX + 1];
	bool may_be_empty; /* no samples is an answer too */
	bool is_of_bytes;  /* and then weighted, if its rates are known */

	/* Set by report_finish(). */
	struct rates rates;
	bool is_weighted; /* its counts are of events, and not of samples */
	uint64_t removed[REASONS]; /* samples */
	uint64_t samples;	   /* that are left */
	uint64_t total;		   /* of its stacks' counts */
	uint64_t rate;	 /* events in a count; 0 if unknown or mixed */
	double evidence; /* how many equal samples would be as precise */
};

/* Enough for partial sums that are each less than half of the one before. */
#define SUMS_MAX 34

/* One side of a report: the logs that are shown, or those of the base. */
struct report_input {
	size_t logs; /* including those that are joined in one file */
	struct extent extent;
	struct batches batches; /* only in a comparison with a base */
	struct problems problems;
	struct table cpus; /* as in struct event_counts, for all events */
	struct sampled_images sampled;
	struct unresolved unresolved; /* before the filters of stacks */
	struct profile sums[SUMS_MAX];
	size_t sum_count;
};

/* To start one, set its options, list its series, and leave the rest zero. */
struct report {
	const struct report_options *options;
	struct series series[SERIES_MAX];
	size_t series_count;
	struct report_input sides[2];
	struct profile *replayable; /* the profiles that kept their resolver */
	size_t replayable_count;

	/* Set by report_finish(). */
	struct profile profile;	      /* each stack's group is its series */
	frame_marks matched;	      /* of all frames together */
	struct comparison comparison; /* if it has a base */
	struct tuples tuples;
};

/* The labels that the profiles of a report with these options must have. */
unsigned report_label_mask(const struct report_options *options);
unsigned label_kind_mask(enum label_kind kind, bool with_ids);

/*
 * Appends frames for one kind of label, in their order. Returns a row of the
 * profile's labels -> its frame, to free; or NULL if out of memory.
 */
uint32_t *report_add_label_frames(struct report *report, enum label_kind kind);

/*
 * Takes over `profile`, of a file that holds `logs` logs. After an error here
 * or in report_finish(), `report` can only be released.
 */
struct pmclog_error report_add(struct report *report, struct profile *profile,
    size_t logs, bool is_base);

/* Sums the profiles, and calls report_arrange(). */
struct pmclog_error report_finish(struct report *report);
struct pmclog_error report_arrange(struct report *report);

void report_release(struct report *report);

/* The last component of the path of `image`, which may be NULL; or [JIT]. */
const char *image_name_across_runs(const struct pmcimage_info *image);

static inline bool
report_has_base(const struct report *report)
{
	return (report->options->pairing == PAIRING_BASE);
}

/* Whether the rows of its table are slices of time, or start with one. */
static inline bool
report_is_by_time(const struct report *report)
{
	return (report->options->label_count > 0 &&
	    report->options->labels[0] == LABEL_TIME);
}

static inline bool
report_is_paired(const struct report *report)
{
	return (report->options->pairing != PAIRING_NONE);
}

static inline bool
series_is_base(const struct report *report, const struct series *series)
{
	return (report_has_base(report) && series == &report->series[1]);
}

static inline bool
series_counts_bytes(const struct series *series)
{
	return (series->is_of_bytes && series->is_weighted);
}

/* Whether the counts of the two series can be put into one unit. */
static inline bool
wholes_are_comparable(const struct report *report)
{
	const struct series *series = report->series;

	for (int i = 0; i < 2; i++)
		if (series[i].rates.has_unknown &&
		    (series[0].rates.first != 0 || series[1].rates.first != 0))
			return (false);
	return (true);
}

/* Whether both sides of a comparison know how long they took. */
static inline bool
has_seconds(const struct report *report)
{
	for (int i = 0; i < 2; i++)
		if (report->sides[i].extent.ticks > 0 ||
		    !(report->sides[i].extent.seconds > 0))
			return (false);
	return (true);
}

/* How many equal samples would be as precise as a count of the series. */
static inline double
samples_in(const struct series *series, uint64_t count)
{
	return (count == 0 ?
		0 :
		(double)count / (double)series->total * series->evidence);
}

/* A program with no leak has no live-bytes, which cannot be a divisor. */
static inline bool
series_has_answer(const struct report *report, const struct series *series)
{
	return (series->samples > 0 ||
	    (series->may_be_empty &&
		(report->options->pairing != PAIRING_DIVISOR ||
		    series == report->series)));
}

/* What a sample counts for. */
static inline uint64_t
report_weight(const struct report *report, const struct labels *labels)
{
	return (report->series[labels->series].is_weighted ? labels->rate : 1);
}

/* A count of one series in the measure of the comparison. */
static inline double
value_of(const struct report *report, size_t series, uint64_t count)
{
	return ((double)count * report->comparison.scales[series]);
}

/* What a count of the base is worth in counts of the new logs. */
static inline double
base_scale(const struct report *report)
{
	return (report->comparison.scales[1] / report->comparison.scales[0]);
}

static inline bool
ratio_is_of_events(const struct report *report)
{
	return (report->series[0].rate != 0 && report->series[1].rate != 0);
}
