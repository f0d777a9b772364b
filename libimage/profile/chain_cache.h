/*
 * In most logs a sample repeats a recent one. So chains are first counted as
 * they stand in the log, in a cache that is small enough to stay near the core,
 * and are located only when it is full. It may hold one chain more than once.
 */
#ifndef LIBIMAGE_PROFILE_CHAIN_CACHE_H
#define LIBIMAGE_PROFILE_CHAIN_CACHE_H

#include "chain.h"
#include "libpmclog/support/hashing.h"

#define RECENT_WORDS (1U << 18)
#define RECENT_SLOTS (1U << 16)

/* So many chains wait while memory fetches what they will be compared with. */
#define RECENT_BATCH 16

struct counted_chain {
	uint64_t count; /* or its hash, while it waits */
	struct chain chain;
	uint64_t pcs[];
};

#define COUNTED_WORDS (sizeof(struct counted_chain) / sizeof(uint64_t))
#define COUNTED_MAX (COUNTED_WORDS + PMCLOG_DEPTH_MAX)

/* All zero is an empty one. */
struct recent {
	size_t used, queued; /* words */
	size_t waiting;	     /* chains */
	uint64_t queue[2 * COUNTED_MAX];
	/* Bits of a hash, and in the low ones the word where its chain is. */
	uint32_t slots[RECENT_SLOTS];
	uint64_t words[RECENT_WORDS];
};

static inline bool
recent_is_full(const struct recent *recent)
{
	return (recent->used + COUNT_OF(recent->queue) >= RECENT_WORDS);
}

/* Counts the chains that wait. */
void recent_settle(struct recent *);

/* It must not be full. */
static inline void
recent_count(struct recent *recent, const struct chain *chain)
{
	struct counted_chain *copy = (void *)&recent->queue[recent->queued];
	size_t size = chain->depth * sizeof(*chain->pcs);

	copy->count = hash_of(chain->pcs, size,
	    (uintptr_t)chain->view.user + ((uint64_t)chain->group << 40));
	__builtin_prefetch(&recent->slots[copy->count % RECENT_SLOTS]);
	memcpy(copy->pcs, chain->pcs, size);
	copy->chain = *chain;
	recent->queued += COUNTED_WORDS + chain->depth;
	if (++recent->waiting == RECENT_BATCH || recent->queued > COUNTED_MAX)
		recent_settle(recent);
}

/* Once it is settled: the first after NULL, and NULL at the end. */
const struct counted_chain *recent_next(const struct recent *,
    const struct counted_chain *);

void recent_clear(struct recent *);

#endif
