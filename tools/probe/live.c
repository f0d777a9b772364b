/*
 * A table of addresses with no locks. A seat is owned by whoever set its bit.
 */
#include <sys/mman.h>

#include <string.h>

#include "critical_section.h"
#include "live.h"
#include "session.h"

struct seats {
	_Atomic uint8_t taken[PROBE_BUCKETS]; /* a bit for each way */
	const void *_Atomic
	    blocks[PROBE_WAYS][PROBE_BUCKETS]; /* few blocks touch few pages */
};

_Atomic uint16_t live_counts[1 << 16];

/* A hook may look at them at any time, so they are never unmapped. */
static struct seats *seats;
static atomic_bool has_seated;

bool
live_reset(void)
{
	void *fresh;

	if (seats != NULL && !has_seated)
		return (true);
	fresh = mmap(seats, sizeof(*seats), PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANON | (seats != NULL ? MAP_FIXED : 0), -1, 0);
	if (fresh == MAP_FAILED)
		return (false);
	if (atomic_exchange(&has_seated, false))
		memset((void *)live_counts, 0, sizeof(live_counts));
	seats = fresh;
	return (true);
}

static uint32_t
bucket_of(const void *block)
{
	return ((uint64_t)(uintptr_t)block * 0x9e3779b97f4a7c15 >>
	    (64 - PROBE_BUCKET_BITS));
}

static const void *_Atomic *
block_at(uint32_t seat)
{
	return (&seats->blocks[seat % PROBE_WAYS][seat / PROBE_WAYS]);
}

/* Takes a block off its seat, and returns that. */
static uint32_t
take_off(const void *block)
{
	uint32_t bucket = bucket_of(block);

	for (unsigned ways = seats->taken[bucket]; block != NULL && ways != 0;
	     ways &= ways - 1) {
		uint32_t seat = bucket * PROBE_WAYS + __builtin_ctz(ways);

		if (*block_at(seat) == block &&
		    atomic_exchange(block_at(seat), NULL) == block)
			return (seat);
	}
	return (PROBE_NO_SEAT);
}

static uint32_t
take_seat(struct probe_board *board, const void *block)
{
	uint32_t bucket = bucket_of(block);

	has_seated = true;
	for (unsigned way = 0; way < PROBE_WAYS; way++) {
		if (atomic_fetch_or(&seats->taken[bucket], 1 << way) & 1 << way)
			continue;
		board->seated[bucket] |= 1 << way;
		++*live_count_of(block);
		return (bucket * PROBE_WAYS + way);
	}
	return (PROBE_NO_SEAT);
}

/* If the address has a seat already, its free has gone unseen. */
uint32_t
live_seat(struct probe_board *board, const void *block)
{
	uint32_t seat = take_off(block);

	if (seat != PROBE_NO_SEAT ||
	    (seat = take_seat(board, block)) != PROBE_NO_SEAT)
		*block_at(seat) = block;
	return (seat);
}

void
live_unseat(struct probe_board *board, const void *block, uint32_t seat)
{
	uint8_t others = ~(1 << seat % PROBE_WAYS);

	*block_at(seat) = NULL;
	--*live_count_of(block);
	board->seated[seat / PROBE_WAYS] &= others;
	seats->taken[seat / PROBE_WAYS] &= others;
}

struct lifted
live_lift(const void *block)
{
	uint32_t session = session_pace().session;

	return ((struct lifted){ .block = block,
	    .seat = take_off(block),
	    .session = session });
}

void
live_settle(struct lifted lifted, bool stays)
{
	struct probe_board *board;
	struct hush hush;

	hush_begin(&hush);
	if ((board = session_enter(lifted.session)) != NULL) {
		if (stays)
			*block_at(lifted.seat) = lifted.block;
		else
			live_unseat(board, lifted.block, lifted.seat);
		session_leave();
	}
	hush_end(&hush);
}

void
live_forget(const void *block)
{
	struct lifted lifted = live_lift(block);

	if (lifted.seat != PROBE_NO_SEAT)
		live_settle(lifted, false);
}
