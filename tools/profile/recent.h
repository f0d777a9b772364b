/*
 * In most logs a sample repeats a recent one. So chains are first counted as
 * they stand in the log, in a cache that is small enough to stay near the core,
 * and are located only when it is full. It may hold one chain more than once.
 */
#ifndef PROFILE_RECENT_H
#define PROFILE_RECENT_H

#include "chain.h"
#include "hashing.h"

#define RECENT_WORDS (1U << 18)
#define RECENT_SLOTS (1U << 16)

struct counted_chain {
	uint64_t count;
	struct chain chain; /* whose pcs follow */
	uint64_t pcs[];
};

#define COUNTED_WORDS (sizeof(struct counted_chain) / sizeof(uint64_t))

/* All zero is an empty one. */
struct recent {
	uint32_t used; /* words */
	/* Bits of a hash, and in the low ones the word where its chain is. */
	uint32_t slots[RECENT_SLOTS];
	uint64_t words[RECENT_WORDS];
};

static inline bool
recent_is_full(const struct recent *recent)
{
	return (recent->used + COUNTED_WORDS + PMCLOG_DEPTH_MAX >=
	    RECENT_WORDS);
}

static inline struct counted_chain *
recent_at(struct recent *recent, uint32_t word)
{
	return ((struct counted_chain *)(void *)&recent->words[word]);
}

static inline bool
recent_is(const struct counted_chain *known, const struct chain *chain)
{
	uint64_t differences = 0;

	if (known->chain.depth != chain->depth ||
	    known->chain.group != chain->group ||
	    !views_are_equal(known->chain.view, chain->view))
		return (false);
	for (uint32_t i = 0; i < chain->depth; i++)
		differences |= known->pcs[i] ^ chain->pcs[i];
	return (differences == 0);
}

/* It must not be full. A chain has two slots, and else takes the second. */
static inline void
recent_count(struct recent *recent, const struct chain *chain)
{
	uint64_t hash = hash_of(chain->pcs, chain->depth * sizeof(*chain->pcs),
	    (uintptr_t)chain->view.user + ((uint64_t)chain->group << 40));
	uint32_t tag = (uint32_t)(hash >> 32) / RECENT_WORDS | 1;
	uint32_t *slot = &recent->slots[hash % RECENT_SLOTS];
	struct counted_chain *known;

	if (*slot / RECENT_WORDS != tag && *slot != 0)
		slot = &recent->slots[(hash ^ 1) % RECENT_SLOTS];
	known = recent_at(recent, *slot % RECENT_WORDS);
	if (*slot / RECENT_WORDS == tag && recent_is(known, chain)) {
		known->count++;
		return;
	}
	*slot = tag * RECENT_WORDS + recent->used;
	known = recent_at(recent, recent->used);
	*known = (struct counted_chain){ 1, *chain };
	known->chain.pcs = memcpy(known->pcs, chain->pcs,
	    chain->depth * sizeof(*chain->pcs));
	recent->used += COUNTED_WORDS + chain->depth;
}

/* The first after NULL, and NULL at the end. */
static inline const struct counted_chain *
recent_next(struct recent *recent, const struct counted_chain *last)
{
	size_t word = last == NULL ?
	    0 :
	    last->pcs + last->chain.depth - recent->words;

	return (word < recent->used ? recent_at(recent, word) : NULL);
}

static inline void
recent_clear(struct recent *recent)
{
	recent->used = 0;
	memset(recent->slots, 0, sizeof(recent->slots));
}

#endif
