/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * How long a log ran, and on which CPUs its samples were taken. All times count
 * from the start of their part, as --from does.
 */
#pragma once

#include "pmclog.h"

/* A stamp far beyond the others is wild. A part may have this many. */
#define WILD_MAX 8

struct stamps {
	uint64_t samples;
	struct pmclog_moment last;     /* of the last record in the file */
	uint64_t latest[WILD_MAX + 1]; /* a ring, in ascending order */
	uint32_t least;		       /* from this index on */
	uint64_t closed;	       /* of the last CLOSELOG, or 0 */
};

/* What a pass over a log has seen. All zero is an empty one. */
struct coverage {
	struct stamps *stamps; /* of each part's records, selected or not */
	size_t part_count;
	uint64_t *cpus; /* a bit for each that has selected samples */
};

/* When a part ended. */
struct part_end {
	uint64_t time;
	uint32_t wild; /* records whose stamps are far beyond it */
};

struct extent {
	unsigned cpus;
	/* The selected time of each part, summed. */
	double seconds;
	uint64_t ticks;	 /* in the parts that have no clock rate */
	double start;	 /* of that time, in seconds since 1970; or 0 */
	double from, to; /* its bounds, as seconds_into() gives them */
	bool rough;	 /* the stamps are whole seconds */
};

struct selection;

/* Returns false if out of memory. */
bool coverage_init(struct coverage *coverage, const struct pmclog_file *log);
void coverage_merge(struct coverage *into, const struct coverage *coverage);
void coverage_release(struct coverage *coverage);

struct part_end coverage_end(const struct coverage *coverage,
    const struct pmclog_file *log, size_t part);

/* The time of log that lies within the --from and --to of selection. */
struct extent coverage_selected(const struct coverage *coverage,
    const struct pmclog_file *log, const struct selection *selection);

/* Reads `log` to find that time, without its CPUs. */
struct pmclog_error extent_find(struct extent *extent,
    const struct pmclog_file *log, const struct selection *selection,
    unsigned jobs);

/* Adds a log of another time or machine. The larger number of CPUs is kept. */
void extent_add(struct extent *sum, struct extent more);

/* From the start of a part. Where that has no clock rate, a tick is 1 ns. */
double seconds_into(const struct pmclog_part *part, uint64_t time);

/*
 * The slice that `time` is in, of those of `step` nanoseconds from the start of
 * the part. Their bounds are just those that --from and --to would have.
 */
static inline uint32_t
slice_of(const struct pmclog_part *part, uint64_t step, uint64_t time)
{
	double ticks = (double)step *
	    (part->tsc_freq == 0 ? 1 : (double)part->tsc_freq / 1e9);
	double slices = time < part->start_time ?
	    0 :
	    ((double)(time - part->start_time) + 0.5) / ticks;
	uint32_t slice = slices < UINT32_MAX ? (uint32_t)slices : UINT32_MAX;

	return (slice - (slice > 0 && slice == slices));
}

/* Keeps time if it is among the latest. */
static inline void
stamps_offer(struct stamps *stamps, uint64_t time)
{
	uint64_t *latest = stamps->latest;
	uint32_t least = stamps->least;

	if (time <= latest[least])
		return;
	if (time >= latest[least == 0 ? WILD_MAX : least - 1]) {
		latest[least] = time;
		stamps->least = least == WILD_MAX ? 0 : least + 1;
		return;
	}
	for (uint32_t next;
	     latest[next = least == WILD_MAX ? 0 : least + 1] < time;
	     least = next)
		latest[least] = latest[next];
	latest[least] = time;
}

static inline void
coverage_add_record(struct coverage *coverage,
    const struct pmclog_record *record)
{
	struct stamps *stamps = &coverage->stamps[record->part];

	stamps->samples += pmclog_is_sample(record);
	if (record->offset >= stamps->last.offset)
		stamps->last = pmclog_moment_of(record);
	stamps_offer(stamps, record->time);
	if (record->type == PMCLOG_TYPE_CLOSELOG &&
	    record->time > stamps->closed)
		stamps->closed = record->time;
}

static inline void
coverage_add_cpu(struct coverage *coverage, uint16_t cpu)
{
	coverage->cpus[cpu / 64] |= (uint64_t)1 << cpu % 64;
}
