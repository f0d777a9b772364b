/* A chain has two slots, and if both are taken it takes over the second. */
#include "chain_cache.h"

static inline uint32_t
tag_of(uint64_t hash)
{
	return ((uint32_t)(hash >> 32) / RECENT_WORDS | 1);
}

static inline uint32_t *
slot_of(struct recent *recent, uint64_t hash)
{
	uint32_t first = recent->slots[hash % RECENT_SLOTS];
	bool is_taken = (first / RECENT_WORDS != tag_of(hash)) & (first != 0);

	return (&recent->slots[(hash ^ is_taken) % RECENT_SLOTS]);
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
	    views_are_equal(a->chain.view, b->chain.view) &&
	    memcmp(a->pcs, b->pcs, b->chain.depth * sizeof(*b->pcs)) == 0);
}

static inline void
count(struct recent *recent, uint32_t *slot, const struct counted_chain *next)
{
	struct counted_chain *known =
	    (void *)&recent->words[*slot % RECENT_WORDS];
	size_t words = COUNTED_WORDS + next->chain.depth;
	uint32_t tag = tag_of(next->count);

	if (*slot / RECENT_WORDS == tag && are_equal(known, next)) {
		known->count++;
		return;
	}
	*slot = tag * RECENT_WORDS + (uint32_t)recent->used;
	known = memcpy(&recent->words[recent->used], next,
	    words * sizeof(uint64_t));
	known->count = 1;
	known->chain.pcs = known->pcs;
	recent->used += words;
}

void
recent_settle(struct recent *recent)
{
	const struct counted_chain *next = (const void *)recent->queue;
	size_t waiting = recent->waiting;
	uint32_t *slots[RECENT_BATCH];

	for (size_t i = 0; i < waiting; i++, next = after(next)) {
		size_t word;

		slots[i] = slot_of(recent, next->count);
		word = *slots[i] % RECENT_WORDS;
		/* Most chains fit in three lines of the CPU's cache. */
		__builtin_prefetch(&recent->words[word]);
		__builtin_prefetch(&recent->words[(word + 8) % RECENT_WORDS]);
		__builtin_prefetch(&recent->words[(word + 16) % RECENT_WORDS]);
	}
	next = (const void *)recent->queue;
	for (size_t i = 0; i < waiting; i++, next = after(next))
		count(recent, slots[i], next);
	recent->waiting = recent->queued = 0;
}

const struct counted_chain *
recent_next(const struct recent *recent, const struct counted_chain *last)
{
	const void *next = last == NULL ? (const void *)recent->words :
					  after(last);

	return (next == &recent->words[recent->used] ? NULL : next);
}

void
recent_clear(struct recent *recent)
{
	recent->used = 0;
	memset(recent->slots, 0, sizeof(recent->slots));
}
