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
are_equal(const struct chain *a, const struct chain *b)
{
	return (a->depth == b->depth && a->group == b->group &&
	    a->capture_row == b->capture_row && a->traits == b->traits &&
	    a->cpu == b->cpu && a->view.kernel == b->view.kernel &&
	    a->view.user == b->view.user && a->view.jit == b->view.jit &&
	    a->view.flags == b->view.flags &&
	    memcmp(a->pcs, b->pcs, b->depth * sizeof(*b->pcs)) == 0);
}

static inline void
count(struct chain_cache *cache, uint32_t *slot, const struct chain *next,
    uint32_t tag)
{
	struct counted_chain *known =
	    (void *)&cache->words[*slot % CHAIN_CACHE_WORDS];

	if (*slot / CHAIN_CACHE_WORDS == tag &&
	    are_equal(&known->chain, next)) {
		known->count++;
		return;
	}
	*slot = tag * CHAIN_CACHE_WORDS + (uint32_t)cache->used;
	known = (void *)&cache->words[cache->used];
	known->count = 1;
	known->chain = *next;
	known->chain.pcs = memcpy(known->pcs, next->pcs,
	    next->depth * sizeof(*next->pcs));
	cache->used += COUNTED_WORDS + next->depth;
}

void
chain_cache_flush(struct chain_cache *cache)
{
	size_t waiting = cache->waiting;
	uint32_t *slots[CHAIN_CACHE_BATCH];

	for (size_t i = 0; i < waiting; i++) {
		size_t word;

		slots[i] = slot_of(cache, cache->hashes[i]);
		word = *slots[i] % CHAIN_CACHE_WORDS;
		/* Most chains fit in three lines of the CPU's cache. */
		__builtin_prefetch(&cache->words[word]);
		__builtin_prefetch(&cache->words[(word + 8) %
		    CHAIN_CACHE_WORDS]);
		__builtin_prefetch(&cache->words[(word + 16) %
		    CHAIN_CACHE_WORDS]);
	}
	for (size_t i = 0; i < waiting; i++)
		count(cache, slots[i], &cache->queue[i],
		    tag_of(cache->hashes[i]));
	cache->waiting = 0;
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
