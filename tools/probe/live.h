/*
 * The sampled blocks that have not been freed. The board shows which seats are
 * taken, so a free needs no message, and a slow recorder makes no false leak.
 */
#ifndef PROBE_LIVE_H
#define PROBE_LIVE_H

#include <stdbool.h>

#include "protocol.h"

/* A bit for each way that is taken. */
extern _Atomic uint8_t live_buckets[PROBE_BUCKETS]
    __attribute__((visibility("hidden")));

static inline uint32_t
live_bucket_of(const void *block)
{
	return ((uint64_t)(uintptr_t)block * 0x9e3779b97f4a7c15 >>
	    (64 - PROBE_BUCKET_BITS));
}

static inline bool
live_may_have(const void *block)
{
	return (__builtin_expect(
	    atomic_load_explicit(&live_buckets[live_bucket_of(block)],
		memory_order_relaxed) != 0,
	    0));
}

/* Empties all seats, outside a session. It is async-signal-safe, and sets
 * errno. */
bool live_reset(void);

/* Inside a session. The first gives PROBE_NO_SEAT if the bucket is full. */
uint32_t live_seat(struct probe_board *, const void *block);
void live_unseat(struct probe_board *, uint32_t seat);

/* A block that is off its seat, which stays reserved for it. */
struct lifted {
	const void *block;
	uint32_t seat, session;
};

#define NONE_LIFTED ((struct lifted){ .seat = PROBE_NO_SEAT })

struct lifted live_lift(const void *block);

/* Puts it back, or gives up its seat. */
void live_settle(struct lifted, bool stays);

/* Both at once, for a block that is being freed. */
void live_forget(const void *block);

#endif
