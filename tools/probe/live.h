/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The sampled blocks that have not been freed. The shared memory shows which
 * live slots are in use, so a slow recorder causes no false leak. A free also
 * has a message, which tells when the most was live.
 */
#pragma once

#include <stdbool.h>

#include "protocol.h"

/*
 * Counts the live blocks by the low bits of their address in KiB. Every free
 * checks here, and neighbours share a cache line.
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

/* Empties all slots, outside a session. Async-signal-safe; sets errno. */
bool live_reset(void);

/* Inside a session. The first returns PROBE_NO_SLOT if the bucket is full. */
uint32_t live_insert(struct probe_shm *shm, const void *block);
void live_remove(struct probe_shm *shm, const void *block, uint32_t slot);

/* A block that was taken out of its slot, which stays reserved for it. */
struct lifted {
	const void *block;
	uint32_t slot, session;
};

#define NONE_LIFTED ((struct lifted){ .slot = PROBE_NO_SLOT })

struct lifted live_lift(const void *block);

/* Puts the block back if it `stays`, or else frees its slot. */
void live_finish(struct lifted lifted, bool stays);

/* Both at once, for a block that is being freed. */
void live_forget(const void *block);
