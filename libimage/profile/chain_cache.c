/* SPDX-License-Identifier: BSD-2-Clause */
/* A chain has two slots, and evicts the second if both are in use. */
#include "chain_cache.h"

static inline uint32_t
tag_of(uint64_t hash)
{
	return ((uint32_t)(hash >> 32) / CHAIN_CACHE_WORDS | 1);
}

static inline uint32_t *
slot_of(struct chain_cache *cache, uint64_t hash)
{
	uint32_t first = cache->slots[hash % CHAIN_CACHE_SLOTS];
	bool is_taken = (first / CHAIN_CACHE_WORDS != tag_of(hash)) &
	    (first != 0);

	return (&cache->slots[(hash ^ is_taken) % CHAIN_CACHE_SLOTS]);
}

static inline const struct counted_chain *
after(const struct counted_chain *counted)
{
	return ((const void *)(counted->pcs + counted->chain.depth));
}

static inline bool
are_equal(const struct counted_chain *a, const struct counted_chain *b)
{
	return (a->chain.depth == b->chain.depth &&
	    a->chain.group == b->chain.group &&
	    a->chain.capture_row == b->chain.capture_row &&
	    a->chain.traits == b->chain.traits &&
	    a->chain.cpu == b->chain.cpu &&
	    a->chain.view.kernel == b->chain.view.kernel &&
	    a->chain.view.user == b->chain.view.user &&
	    a->chain.view.jit == b->chain.view.jit &&
	    a->chain.view.flags == b->chain.view.flags &&
	    memcmp(a->pcs, b->pcs, b->chain.depth * sizeof(*b->pcs)) == 0);
}

static inline void
count(struct chain_cache *cache, uint32_t *slot,
    const struct counted_chain *next)
{
	struct counted_chain *known =
	    (void *)&cache->words[*slot % CHAIN_CACHE_WORDS];
	size_t words = COUNTED_WORDS + next->chain.depth;
	uint32_t tag = tag_of(next->count);

	if (*slot / CHAIN_CACHE_WORDS == tag && are_equal(known, next)) {
		known->count++;
		return;
	}
	*slot = tag * CHAIN_CACHE_WORDS + (uint32_t)cache->used;
	known = memcpy(&cache->words[cache->used], next,
	    words * sizeof(uint64_t));
	known->count = 1;
	known->chain.pcs = known->pcs;
	cache->used += words;
}

void
chain_cache_flush(struct chain_cache *cache)
{
	const struct counted_chain *next = (const void *)cache->queue;
	size_t waiting = cache->waiting;
	uint32_t *slots[CHAIN_CACHE_BATCH];

	for (size_t i = 0; i < waiting; i++, next = after(next)) {
		size_t word;

		slots[i] = slot_of(cache, next->count);
		word = *slots[i] % CHAIN_CACHE_WORDS;
		/* Most chains fit in three lines of the CPU's cache. */
		__builtin_prefetch(&cache->words[word]);
		__builtin_prefetch(&cache->words[(word + 8) %
		    CHAIN_CACHE_WORDS]);
		__builtin_prefetch(&cache->words[(word + 16) %
		    CHAIN_CACHE_WORDS]);
	}
	next = (const void *)cache->queue;
	for (size_t i = 0; i < waiting; i++, next = after(next))
		count(cache, slots[i], next);
	cache->waiting = cache->queued = 0;
}

const struct counted_chain *
chain_cache_next(const struct chain_cache *cache,
    const struct counted_chain *last)
{
	const void *next = last == NULL ? (const void *)cache->words :
					  after(last);

	return (next == &cache->words[cache->used] ? NULL : next);
}

void
chain_cache_clear(struct chain_cache *cache)
{
	cache->used = 0;
	memset(cache->slots, 0, sizeof(cache->slots));
}
