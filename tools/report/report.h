/*
 * A study: the profiles of one or more logs, summed, filtered and arranged for
 * a view. Its samples fall into series, which are never summed: one for each
 * event, or the two sides of a comparison.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "comparison.h"
#include "label_frames.h"
#include "problems.h"
#include "stack_filter.h"
#include "unresolved.h"

/* What series 1 is to series 0. */
enum pairing {
	PAIRING_NONE,
	PAIRING_BASE,	/* the same event, in the logs to compare with */
	PAIRING_DIVISOR /* another event of the same logs */
};

struct series {
	char event[PMCLOG_NAME_MAX + 32];
	bool is_named;
	/* Of the event in the first log that has it. */
	bool is_certain; /* it has a name that is not assumed */
	uint32_t number;
	char cpuid[PMCLOG_NAME_MAX + 1];
	bool may_be_empty; /* no samples is an answer too */
	bool is_of_bytes;  /* and then weighted, if its rates are known */

	/* Once the study is finished. */
	bool has_some_rate, has_many_rates, lacks_rate;
	bool is_weighted; /* its counts are of events, and not of samples */
	uint64_t removed[REASONS]; /* samples */
	uint64_t samples;	   /* that are left */
	uint64_t total;		   /* of its stacks' counts */
	uint64_t rate;		   /* events in a count; 0 if there is no one */
	double evidence; /* how many equal samples would be as precise */
};

/* Enough for partial sums that each are less than half of the one before. */
#define PILE_MAX 34

/* The logs that are shown, or those of the base. */
struct report_input {
	size_t logs; /* also those that are joined in one file */
	struct extent extent;
	struct batches batches; /* only in a comparison with a base */
	struct problems problems;
	struct table cpus; /* as in struct event_counts, for all events */
	struct sampled_images sampled;
	struct unresolved unresolved; /* before the filters of stacks */
	struct profile pile[PILE_MAX];
	size_t height;
};

/* How the stacks are to be arranged. All zero leaves them as they are. */
struct report_options {
	struct stack_filter filter;
	enum label_kind labels[LABEL_KINDS]; /* to put at the root */
	size_t label_count;
	enum {
		GRAIN_FRAMES,
		GRAIN_ADDRESSES, /* the profiles have those */
		GRAIN_IMAGES,
		GRAIN_LABELS /* a stack has nothing else */
	} grain;
	bool reversed;
	bool keeps_labels; /* they stay the groups, and counts stay samples */
	enum measure measure; /* of a comparison with a base */
};

/* Start one as all zero, set its first two members, and list its series. */
struct report {
	enum pairing pairing;
	unsigned selectors; /* a bit for the reason of each that was given */
	struct series series[SERIES_MAX];
	size_t series_count;
	struct report_input sides[2];
	struct profile *replayable; /* the profiles that came with one */
	size_t replayable_count;

	/* Once it is finished. A frame may be in no stack. */
	const struct report_options *shape;
	struct frames frames;
	struct stacks stacks; /* each in the group of its series */
	struct table origins;
	frame_marks matched;	      /* of all frames together */
	struct comparison comparison; /* if it has a base */
};

/* What the profiles need for a shape. Ids mean nothing across two runs. */
unsigned report_label_mask(const struct report_options *, enum pairing);

/*
 * Takes the profile, by origin, of a file that holds so many `logs`. After an
 * error, only release the study.
 */
struct pmclog_error report_add(struct report *, struct profile *, size_t logs,
    bool is_base);

/* It keeps the pointer. */
struct pmclog_error report_finish(struct report *,
    const struct report_options *);

/* The step of that which filters, weighs and arranges the sum. */
struct pmclog_error report_arrange(struct report *);

static inline bool
report_is_paired(const struct report *report)
{
	return (report->pairing != PAIRING_NONE);
}

static inline bool
series_is_base(const struct report *report, const struct series *series)
{
	return (report->pairing == PAIRING_BASE &&
	    series == &report->series[1]);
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
		if (series[i].lacks_rate &&
		    (series[0].has_some_rate || series[1].has_some_rate))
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
		(report->pairing != PAIRING_DIVISOR ||
		    series == report->series)));
}

/* What a sample counts for. */
static inline uint64_t
report_weight(const struct report *report, const struct labels *origin)
{
	return (report->series[origin->series].is_weighted ? origin->rate : 1);
}

void report_release(struct report *);

#endif
