/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * In most logs a sample repeats a recent one. So chains are first counted as
 * logged, in a table that fits the CPU's cache, and are located only when that
 * is full. It may hold one chain more than once.
 */
#pragma once

#include "resolver.h"

#define CHAIN_CACHE_WORDS (1U << 18)
#define CHAIN_CACHE_SLOTS (1U << 16)

/* Chains wait in batches of this size while their slots are prefetched. */
#define CHAIN_CACHE_BATCH 16

struct counted_chain {
	uint64_t count; /* or its hash, while it waits */
	struct chain chain;
	uint64_t pcs[];
};

#define COUNTED_WORDS (sizeof(struct counted_chain) / sizeof(uint64_t))
#define COUNTED_MAX (COUNTED_WORDS + PMCLOG_DEPTH_MAX)

/* All zero is an empty one. */
struct chain_cache {
	size_t used, queued; /* words */
	size_t waiting;	     /* chains */
	uint64_t queue[2 * COUNTED_MAX];
	/* The high bits are from a hash; the low ones are its chain's word. */
	uint32_t slots[CHAIN_CACHE_SLOTS];
	uint64_t words[CHAIN_CACHE_WORDS];
};

static inline bool
chain_cache_is_full(const struct chain_cache *cache)
{
	return (cache->used + nitems(cache->queue) >= CHAIN_CACHE_WORDS);
}

/* Counts the waiting chains. */
void chain_cache_flush(struct chain_cache *cache);

/* `cache` must not be full. */
static inline void
chain_cache_count(struct chain_cache *cache, const struct chain *chain)
{
	struct counted_chain *copy = (void *)&cache->queue[cache->queued];
	size_t size = chain->depth * sizeof(*chain->pcs);

	copy->count = hash_of(chain->pcs, size,
	    (uintptr_t)chain->view.user + ((uint64_t)chain->group << 40) +
		((uint64_t)chain->cpu << 24));
	__builtin_prefetch(&cache->slots[copy->count % CHAIN_CACHE_SLOTS]);
	memcpy(copy->pcs, chain->pcs, size);
	copy->chain = *chain;
	cache->queued += COUNTED_WORDS + chain->depth;
	if (++cache->waiting == CHAIN_CACHE_BATCH ||
	    cache->queued > COUNTED_MAX)
		chain_cache_flush(cache);
}

/* Iterates after a flush. Start with `last` NULL; returns NULL at the end. */
const struct counted_chain *chain_cache_next(const struct chain_cache *cache,
    const struct counted_chain *last);

void chain_cache_clear(struct chain_cache *cache);
