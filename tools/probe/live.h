/*
 * The sampled blocks that have not been freed. The board shows which seats are
 * taken, so a free needs no message, and a slow recorder makes no false leak.
 */
#ifndef PROBE_LIVE_H
#define PROBE_LIVE_H

#include <stdbool.h>

#include "protocol.h"

/*
 * Counts the seated blocks by the low bits of their kilobyte's number. Every
 * free looks here, and neighbours share a line of the cache.
 */
extern _Atomic uint16_t live_counts[1 << 16]
    __attribute__((visibility("hidden")));

static inline _Atomic uint16_t *
live_count_of(const void *block)
{
	return (&live_counts[(uint16_t)((uintptr_t)block >> 10)]);
}

static inline bool
live_may_have(const void *block)
{
	return (__builtin_expect(atomic_load_explicit(live_count_of(block),
				     memory_order_relaxed) != 0,
	    0));
}

/*
 * Empties all seats, outside a session. It is async-signal-safe, and sets
 * errno.
 */
bool live_reset(void);

/* Inside a session. The first gives PROBE_NO_SEAT if the bucket is full. */
uint32_t live_seat(struct probe_board *board, const void *block);
void live_unseat(struct probe_board *board, const void *block, uint32_t seat);

/* A block that is off its seat, which stays reserved for it. */
struct lifted {
	const void *block;
	uint32_t seat, session;
};

#define NONE_LIFTED ((struct lifted){ .seat = PROBE_NO_SEAT })

struct lifted live_lift(const void *block);

/* Puts it back, or gives up its seat. */
void live_settle(struct lifted lifted, bool stays);

/* Both at once, for a block that is being freed. */
void live_forget(const void *block);

#endif
