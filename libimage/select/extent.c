/* SPDX-License-Identifier: BSD-2-Clause */
/* Adds up what the workers saw of time and of CPUs. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "extent.h"
#include "selection.h"

#define CPU_WORDS ((UINT16_MAX + 1) / 64)

/* With no CLOSELOG, at most 1 in this many samples may have a wild stamp. */
#define WILD_PART 50

/* Seconds for which a log may be quiet before its last record. */
#define QUIET_MAX 600

/* Past a CLOSELOG, a gap of this part of the log's length is too long. */
#define CLOSED_GAP_PART 10

bool
coverage_init(struct coverage *coverage, const struct pmclog_file *log)
{
	size_t count = pmclog_file_parts(log);

	*coverage = (struct coverage){ .part_count = count,
		.stamps = array_new(count, sizeof(struct stamps)),
		.cpus = array_new(CPU_WORDS, sizeof(uint64_t)) };
	return (coverage->stamps != NULL && coverage->cpus != NULL);
}

void
coverage_merge(struct coverage *into, const struct coverage *coverage)
{
	for (size_t i = 0; i < coverage->part_count; i++) {
		const struct stamps *more = &coverage->stamps[i];
		struct stamps *sum = &into->stamps[i];

		sum->samples += more->samples;
		if (more->last.offset > sum->last.offset)
			sum->last = more->last;
		sum->closed = MAX(sum->closed, more->closed);
		for (size_t j = 0; j < nitems(more->latest); j++)
			stamps_offer(sum, more->latest[j]);
	}
	for (size_t i = 0; i < CPU_WORDS; i++)
		into->cpus[i] |= coverage->cpus[i];
}

/* The latest stamp has rank 0. None counts as earlier than the start. */
static uint64_t
stamp_at(const struct stamps *stamps, const struct pmclog_part *part,
    uint32_t rank)
{
	uint64_t time = stamps->latest[(stamps->least + WILD_MAX - rank) %
	    nitems(stamps->latest)];

	return (MAX(time, part->start_time));
}

/*
 * Whether the stamps after end are wild, if the next is gap later. A log may be
 * quiet for any time before its CLOSELOG, but not for long after it. With none,
 * the gap must be longer than all the time before it, and the file should go on
 * with earlier stamps.
 */
static bool
is_wild_gap(const struct stamps *stamps, const struct pmclog_part *part,
    uint64_t end, uint64_t gap)
{
	uint64_t length = end - part->start_time;
	double seconds = seconds_into(part, part->start_time + gap);

	if (stamps->closed > 0)
		return (end >= stamps->closed && seconds > 1 &&
		    gap > length / CLOSED_GAP_PART);
	return (gap > length &&
	    seconds > (stamps->last.time > end ? QUIET_MAX : 1));
}

struct part_end
coverage_end(const struct coverage *coverage, const struct pmclog_file *log,
    size_t index)
{
	const struct pmclog_part *part = pmclog_file_part(log, index);
	const struct stamps *stamps = &coverage->stamps[index];
	uint32_t wild = stamps->closed > 0 ?
	    MIN(WILD_MAX, stamps->samples / 2) :
	    MIN(WILD_MAX, stamps->samples / WILD_PART);

	for (; wild > 0; wild--) {
		uint64_t end = stamp_at(stamps, part, wild);

		if (is_wild_gap(stamps, part, end,
			stamp_at(stamps, part, wild - 1) - end))
			break;
	}
	return ((struct part_end){ .time = stamp_at(stamps, part, wild),
	    .wild = wild });
}

double
seconds_into(const struct pmclog_part *part, uint64_t time)
{
	if (time < part->start_time)
		return (0);
	return ((double)(time - part->start_time) /
	    (part->tsc_freq == 0 ? 1e9 : (double)part->tsc_freq));
}

void
extent_add(struct extent *sum, struct extent more)
{
	if (more.start > 0 && (sum->start == 0 || more.start < sum->start))
		sum->start = more.start;
	sum->cpus = MAX(sum->cpus, more.cpus);
	sum->from = MAX(sum->from, more.from);
	sum->to = MAX(sum->to, more.to);
	sum->seconds += more.seconds;
	sum->ticks += more.ticks;
	sum->rough |= more.rough;
}

static struct extent
extent_of(const struct pmclog_part *part, uint64_t end, struct window window)
{
	uint64_t from = MAX(window.from, part->start_time);
	uint64_t to = MAX(from, MIN(window.to, end));
	struct extent extent = { .from = seconds_into(part, from),
		.to = seconds_into(part, to),
		.rough = part->in_file_order };

	if (part->sec > 0 && part->sec <= UINT32_MAX)
		extent.start = (double)part->sec + part->nsec / 1e9;
	if (part->tsc_freq == 0) {
		extent.ticks = to - from;
		return (extent);
	}
	extent.seconds = (double)(to - from) / (double)part->tsc_freq;
	if (extent.start > 0)
		extent.start += extent.from;
	return (extent);
}

struct extent
coverage_selected(const struct coverage *coverage,
    const struct pmclog_file *log, const struct selection *selection)
{
	bool has_windows = selection->windows != NULL && !selection->inverted;
	struct extent extent = { 0 };

	for (size_t i = 0; i < CPU_WORDS; i++)
		extent.cpus += __builtin_popcountll(coverage->cpus[i]);
	for (size_t i = 0; i < coverage->part_count; i++)
		extent_add(&extent,
		    extent_of(pmclog_file_part(log, i),
			coverage_end(coverage, log, i).time,
			has_windows ? selection->windows[i] :
				      (struct window){ .to = UINT64_MAX }));
	return (extent);
}

static bool
cover_blocks(struct worker *worker, void *context)
{
	struct coverage *coverage = (struct coverage *)context +
	    worker_index(worker);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;

	while ((reader = worker_next_block(worker)) != NULL)
		while ((record = pmclog_reader_next(reader)) != NULL)
			coverage_add_record(coverage, record);
	return (true);
}

struct pmclog_error
extent_find(struct extent *extent, const struct pmclog_file *log,
    const struct selection *selection, unsigned jobs)
{
	size_t count = workers_count(log, jobs);
	struct coverage *all = array_new(count, sizeof(*all));
	struct pmclog_error error;
	bool ok = true;

	if (all == NULL)
		return (memory_error());
	for (size_t i = 0; i < count; i++)
		ok &= coverage_init(&all[i], log);
	error = ok ? workers_run(log, count, cover_blocks, all) :
		     memory_error();
	for (size_t i = 1; !is_error(error) && i < count; i++)
		coverage_merge(all, &all[i]);
	if (!is_error(error))
		*extent = coverage_selected(all, log, selection);
	for (size_t i = 0; i < count; i++)
		coverage_release(&all[i]);
	free(all);
	return (error);
}

void
coverage_release(struct coverage *coverage)
{
	free(coverage->stamps);
	free(coverage->cpus);
	*coverage = (struct coverage){ .stamps = NULL };
}
