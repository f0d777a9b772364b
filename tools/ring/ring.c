/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a log_ring for each log, and holds them to the limits. */
#include "ring.h"

/* Memory is freed in this many chunks, of at least this many bytes. */
#define CHUNKS 512
#define CHUNK_SIZE_MIN 1024

static void
drop_first(struct ring *ring)
{
	struct log_ring *log = ring->first;

	ring->first = log->later;
	ring->first->earlier = NULL;
	ring->first->overwritten += log->overwritten + log->samples;
	log_ring_free(log);
}

/* Ticks in a unit of keep, or 0 if that is not known. */
static uint64_t
rate_of(const struct ring *ring, const struct log_ring *log)
{
	return (ring->keep.unit == TIME_TICKS ? 1 : log->part.tsc_freq);
}

static void
trim_to_time(struct ring *ring)
{
	long double left = ring->keep.amount;

	for (struct log_ring *log = ring->last;
	     log != NULL && rate_of(ring, log) != 0; log = log->earlier) {
		long double ticks = left * rate_of(ring, log) + 0.5L;
		uint64_t span = log->newest - log->origin;

		if (ticks < span) {
			log_ring_advance(log, log->newest - (uint64_t)ticks);
			while (ring->first != log)
				drop_first(ring);
			return;
		}
		left -= (long double)span / rate_of(ring, log);
		left = left < 0 ? 0 : left;
	}
}

static uint64_t
cost_of(const struct ring *ring)
{
	uint64_t cost = 0;

	for (const struct log_ring *log = ring->first; log != NULL;
	     log = log->later)
		cost += log_ring_cost(log);
	return (cost);
}

static void
ring_trim(struct ring *ring)
{
	if (ring->keep.text != NULL)
		trim_to_time(ring);
	while (cost_of(ring) > ring->size) {
		if (ring->first->chunk_count > 1)
			log_ring_shorten(ring->first);
		else if (ring->first != ring->last)
			drop_first(ring);
		else
			break;
	}
}

/* Hands records to the last log, until only `count` of them wait. */
static bool
pass_on(struct ring *ring, size_t count)
{
	while (ring->stamps.count > count) {
		size_t chunks = ring->last->chunk_count;
		struct timed_record timed;

		stamps_pop(&ring->stamps, &timed);
		if (!log_ring_add(ring->last, &timed))
			return (false);
		if (ring->last->chunk_count > chunks)
			ring_trim(ring);
	}
	return (true);
}

static bool
start_log(struct ring *ring, const struct pmclog_record *record,
    const struct pmclog_part *part)
{
	struct log_ring *log = log_ring_new(record, part,
	    ring->size / CHUNKS > CHUNK_SIZE_MIN ? ring->size / CHUNKS :
						   CHUNK_SIZE_MIN);

	if (log == NULL)
		return (false);
	if (log->part.tsc_freq == 0)
		log->part.tsc_freq = ring->tsc_freq;
	ring->lacked_rate |= ring->keep.text != NULL && rate_of(ring, log) == 0;
	log->earlier = ring->last;
	*(ring->last == NULL ? &ring->first : &ring->last->later) = log;
	ring->last = log;
	ring_trim(ring);
	return (stamps_start(&ring->stamps, record->time, log->part.tsc_freq));
}

bool
ring_add(struct ring *ring, const struct pmclog_record *record,
    const struct pmclog_part *part)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE)
		return (pass_on(ring, 0) && start_log(ring, record, part));
	return (pass_on(ring, STAMPS_WAITING - 1) &&
	    stamps_add(&ring->stamps, record));
}

bool
ring_finish(struct ring *ring)
{
	if (!pass_on(ring, 0))
		return (false);
	ring_trim(ring);
	return (true);
}

void
ring_release(struct ring *ring)
{
	for (struct log_ring *log = ring->first, *later; log != NULL;
	     log = later) {
		later = log->later;
		log_ring_free(log);
	}
	stamps_release(&ring->stamps);
}
