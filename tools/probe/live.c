/* A table of addresses with no locks. A seat is owned by whoever set its bit.
 */
#include <sys/mman.h>

#include <string.h>

#include "hush.h"
#include "live.h"
#include "session.h"

/* By way and then by bucket, so that few blocks touch few pages. */
typedef const void *_Atomic seats[PROBE_WAYS][PROBE_BUCKETS];

_Atomic uint8_t live_buckets[PROBE_BUCKETS];

/* A hook may look at it at any time, so it is never unmapped. */
static seats *blocks;

bool
live_reset(void)
{
	void *fresh = mmap(blocks, sizeof(*blocks), PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANON | (blocks != NULL ? MAP_FIXED : 0), -1, 0);

	if (fresh == MAP_FAILED)
		return (false);
	if (blocks != NULL)
		memset((void *)live_buckets, 0, sizeof(live_buckets));
	blocks = fresh;
	return (true);
}

static const void *_Atomic *
block_at(uint32_t seat)
{
	return (&(*blocks)[seat % PROBE_WAYS][seat / PROBE_WAYS]);
}

/* Takes a block off its seat, and returns that. */
static uint32_t
take_off(const void *block)
{
	uint32_t bucket = live_bucket_of(block);

	for (unsigned ways = live_buckets[bucket]; block != NULL && ways != 0;
	     ways &= ways - 1) {
		uint32_t seat = bucket * PROBE_WAYS + __builtin_ctz(ways);

		if (*block_at(seat) == block &&
		    atomic_exchange(block_at(seat), NULL) == block)
			return (seat);
	}
	return (PROBE_NO_SEAT);
}

/* If the address has a seat already, its free has gone unseen. */
uint32_t
live_seat(struct probe_board *board, const void *block)
{
	uint32_t bucket = live_bucket_of(block), seat = take_off(block);

	for (unsigned way = 0; seat == PROBE_NO_SEAT && way < PROBE_WAYS; way++)
		if ((atomic_fetch_or(&live_buckets[bucket], 1 << way) &
			1 << way) == 0)
			seat = bucket * PROBE_WAYS + way;
	if (seat != PROBE_NO_SEAT) {
		board->seated[bucket] |= 1 << seat % PROBE_WAYS;
		*block_at(seat) = block;
	}
	return (seat);
}

void
live_unseat(struct probe_board *board, uint32_t seat)
{
	uint8_t others = ~(1 << seat % PROBE_WAYS);

	*block_at(seat) = NULL;
	board->seated[seat / PROBE_WAYS] &= others;
	live_buckets[seat / PROBE_WAYS] &= others;
}

struct lifted
live_lift(const void *block)
{
	uint32_t session = session_pace().session;

	return ((struct lifted){ block, take_off(block), session });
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
			live_unseat(board, lifted.seat);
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
