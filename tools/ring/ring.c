/* Keeps a reel for each log, and holds them to the limits. */
#include "ring.h"

/* Memory is given up in so many pieces, of at least so many bytes. */
#define BINS 512
#define BIN_SIZE_MIN 1024

static void
drop_first(struct ring *ring)
{
	struct reel *reel = ring->first;

	ring->first = reel->later;
	ring->first->earlier = NULL;
	ring->first->overwritten += reel->overwritten + reel->samples;
	reel_free(reel);
}

/* Ticks in a unit of keep, or 0 if that is not known. */
static uint64_t
rate_of(const struct ring *ring, const struct reel *reel)
{
	return (ring->keep.unit == TIME_TICKS ? 1 : reel->part.tsc_freq);
}

static void
trim_to_time(struct ring *ring)
{
	long double left = ring->keep.amount;

	for (struct reel *reel = ring->last;
	     reel != NULL && rate_of(ring, reel) != 0; reel = reel->earlier) {
		long double ticks = left * rate_of(ring, reel) + 0.5L;
		uint64_t span = reel->newest - reel->origin;

		if (ticks < span) {
			reel_advance(reel, reel->newest - (uint64_t)ticks);
			while (ring->first != reel)
				drop_first(ring);
			return;
		}
		left -= (long double)span / rate_of(ring, reel);
		left = left < 0 ? 0 : left;
	}
}

static uint64_t
cost_of(const struct ring *ring)
{
	uint64_t cost = 0;

	for (const struct reel *reel = ring->first; reel != NULL;
	     reel = reel->later)
		cost += reel_cost(reel);
	return (cost);
}

static void
ring_trim(struct ring *ring)
{
	if (ring->keep.text != NULL)
		trim_to_time(ring);
	while (cost_of(ring) > ring->size) {
		if (ring->first->bin_count > 1)
			reel_shorten(ring->first);
		else if (ring->first != ring->last)
			drop_first(ring);
		else
			break;
	}
}

/* Hands records to the last reel, until only `count` of them wait. */
static bool
pass_on(struct ring *ring, size_t count)
{
	while (ring->stamps.count > count) {
		size_t bins = ring->last->bin_count;
		struct timed_record timed;

		stamps_take(&ring->stamps, &timed);
		if (!reel_add(ring->last, &timed))
			return (false);
		if (ring->last->bin_count > bins)
			ring_trim(ring);
	}
	return (true);
}

static bool
start_log(struct ring *ring, const struct pmclog_record *record,
    const struct pmclog_part *part)
{
	struct reel *reel = reel_new(record, part,
	    ring->size / BINS > BIN_SIZE_MIN ? ring->size / BINS :
					       BIN_SIZE_MIN);

	if (reel == NULL)
		return (false);
	if (reel->part.tsc_freq == 0)
		reel->part.tsc_freq = ring->tsc_freq;
	ring->lacked_rate |= ring->keep.text != NULL &&
	    rate_of(ring, reel) == 0;
	reel->earlier = ring->last;
	*(ring->last == NULL ? &ring->first : &ring->last->later) = reel;
	ring->last = reel;
	ring_trim(ring);
	return (stamps_start(&ring->stamps, record->time, reel->part.tsc_freq));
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
	for (struct reel *reel = ring->first, *later; reel != NULL;
	     reel = later) {
		later = reel->later;
		reel_free(reel);
	}
	stamps_release(&ring->stamps);
}
