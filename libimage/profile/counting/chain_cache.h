/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * In most logs a sample repeats a recent one. So chains are first counted as
 * logged, in a table that fits the CPU's cache, and are located only when that
 * is full. It may hold one chain more than once.
 */
#pragma once

#include "libimage/profile/resolver.h"

#define CHAIN_CACHE_WORDS (1U << 18)
#define CHAIN_CACHE_SLOTS (1U << 16)

/* Chains wait in batches of this size while their slots are prefetched. */
#define CHAIN_CACHE_BATCH 16

struct counted_chain {
	uint64_t count;
	struct chain chain;
	uint64_t pcs[];
};

#define COUNTED_WORDS (sizeof(struct counted_chain) / sizeof(uint64_t))
#define COUNTED_MAX (COUNTED_WORDS + PMCLOG_DEPTH_MAX)

/* All zero is an empty one. */
struct chain_cache {
	size_t used;	/* words */
	size_t waiting; /* chains */
	struct chain queue[CHAIN_CACHE_BATCH];
	uint64_t hashes[CHAIN_CACHE_BATCH];
	/* The high bits are from a hash; the low ones are its chain's word. */
	uint32_t slots[CHAIN_CACHE_SLOTS];
	uint64_t words[CHAIN_CACHE_WORDS];
};

static inline bool
chain_cache_is_full(const struct chain_cache *cache)
{
	return (cache->used + CHAIN_CACHE_BATCH * COUNTED_MAX >=
	    CHAIN_CACHE_WORDS);
}

/* Counts the waiting chains. */
void chain_cache_flush(struct chain_cache *cache);

/* Where to put the next chain. */
static inline struct chain *
chain_cache_room(struct chain_cache *cache)
{
	return (&cache->queue[cache->waiting]);
}

/*
 * Counts the chain that was put there. Its pcs must last until the next flush.
 * `cache` must not be full.
 */
static inline void
chain_cache_count(struct chain_cache *cache)
{
	const struct chain *chain = chain_cache_room(cache);
	uint64_t hash = hash_of(chain->pcs, chain->depth * sizeof(*chain->pcs),
	    (uintptr_t)chain->view.user + ((uint64_t)chain->group << 40) +
		((uint64_t)chain->cpu << 24));

	__builtin_prefetch(&cache->slots[hash % CHAIN_CACHE_SLOTS]);
	cache->hashes[cache->waiting] = hash;
	if (++cache->waiting == CHAIN_CACHE_BATCH)
		chain_cache_flush(cache);
}

/* Iterates after a flush. Start with `last` NULL; returns NULL at the end. */
const struct counted_chain *chain_cache_next(const struct chain_cache *cache,
    const struct counted_chain *last);

void chain_cache_clear(struct chain_cache *cache);
