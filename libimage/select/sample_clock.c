/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Unwraps stamps. The result never goes back. It is exact if samples are less
 * than a quarter of a second apart, and otherwise off by at most 0.8 s.
 */
#include "compat/clock.h"

#include "sample_clock.h"

#define WRAP ((uint64_t)1 << 28)

/* A stamp that goes back by less than this has not wrapped. */
#define JITTER 2000000

bool
sample_clock_needs_order(const struct pmclog_file *log)
{
	for (size_t i = 0; i < pmclog_file_parts(log); i++)
		if (pmclog_file_part(log, i)->in_file_order)
			return (true);
	return (false);
}

/* The most that the stamp `logged` can lack. */
static uint64_t
most_lost(uint64_t logged)
{
	return ((NANOSECONDS - 1 - logged % NANOSECONDS) / WRAP * WRAP);
}

static void
unwrap(struct unwrapped_stamp *stamp, uint64_t logged)
{
	uint64_t lost = stamp->lost;

	if (logged / NANOSECONDS != stamp->logged / NANOSECONDS)
		lost = 0;
	else if (logged + JITTER < stamp->logged && lost < most_lost(logged))
		lost += WRAP;
	else if (logged < stamp->logged || lost > most_lost(logged))
		return;
	*stamp = (struct unwrapped_stamp){ .logged = logged, .lost = lost };
}

/*
 * What the stamp of a part's start lacks shows only at the end of its second.
 * If the part ends before that, it does not matter.
 */
static bool
start_part(struct sample_clock *clock, const struct pmclog_file *log,
    uint32_t part)
{
	uint64_t start = pmclog_file_part(log, part)->start_time;
	struct unwrapped_stamp last = { .logged = start };

	if (clock->ahead == NULL) {
		if ((clock->ahead = pmclog_reader_new(log)) == NULL)
			return (false);
		clock->next = pmclog_reader_next(clock->ahead);
	}
	for (; clock->next != NULL && clock->next->part <= part;
	     clock->next = pmclog_reader_next(clock->ahead)) {
		if (clock->next->part < part || !pmclog_is_sample(clock->next))
			continue;
		if (clock->next->time / NANOSECONDS != start / NANOSECONDS)
			break;
		unwrap(&last, clock->next->time);
	}
	clock->is_started = true;
	clock->part = part;
	clock->stamp = (struct unwrapped_stamp){ .logged = start,
		.lost = MIN(most_lost(start),
		    most_lost(last.logged) - last.lost) };
	clock->start = start + clock->stamp.lost;
	return (true);
}

bool
sample_clock_read(struct sample_clock *clock, const struct pmclog_file *log,
    const struct pmclog_record *sample, double *seconds)
{
	const struct pmclog_part *part = pmclog_file_part(log, sample->part);
	uint64_t time;

	if (!part->in_file_order) {
		*seconds = pmclog_seconds(part, sample->time);
		return (true);
	}
	if ((!clock->is_started || clock->part != sample->part) &&
	    !start_part(clock, log, sample->part))
		return (false);
	unwrap(&clock->stamp, sample->time);
	time = clock->stamp.logged + clock->stamp.lost;
	*seconds = (double)(time - MIN(time, clock->start)) / NANOSECONDS;
	return (true);
}

void
sample_clock_release(struct sample_clock *clock)
{
	pmclog_reader_free(clock->ahead);
	clock->ahead = NULL;
}
