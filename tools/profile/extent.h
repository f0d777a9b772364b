/* When and on which CPUs the samples of a profile were taken. */
#ifndef PROFILE_EXTENT_H
#define PROFILE_EXTENT_H

#include "pmclog.h"

struct span {
	uint64_t first, last; /* first is the greater until there is a sample */
};

/* What one worker has seen. */
struct coverage {
	struct span *spans; /* one for each part of the log */
	size_t part_count;
	uint64_t cpus[(UINT16_MAX + 1) / 64];
};

struct extent {
	unsigned cpus;
	/* From each part's first sample to its last, summed. */
	double seconds;
	uint64_t ticks; /* in the parts that have no clock rate */
	double start;	/* of the first sample, in seconds since 1970; or 0 */
	bool rough;	/* the stamps are good to a second only */
};

bool coverage_init(struct coverage *, const struct pmclog_file *);
void coverage_merge(struct coverage *into, const struct coverage *);
struct extent coverage_extent(const struct coverage *,
    const struct pmclog_file *);
void coverage_release(struct coverage *);

/* For logs of different times or machines. The CPUs are those of the larger. */
void extent_add(struct extent *sum, struct extent);

/* From the start of a part. Where that has no clock rate, a tick is 1 ns. */
double seconds_into(const struct pmclog_part *, uint64_t time);

static inline void
span_widen(struct span *span, struct span other)
{
	if (other.first < span->first)
		span->first = other.first;
	if (other.last > span->last)
		span->last = other.last;
}

static inline void
coverage_add(struct coverage *coverage, const struct pmclog_record *sample)
{
	span_widen(&coverage->spans[sample->part],
	    (struct span){ sample->time, sample->time });
	coverage->cpus[sample->cpu / 64] |= (uint64_t)1 << sample->cpu % 64;
}

#endif
