/* A sample as a key, and the places that such a key stands for. */
#ifndef PROFILE_CHAIN_H
#define PROFILE_CHAIN_H

#include <string.h>

#include "origins.h"
#include "pmcimage.h"
#include "selection.h"

/* A place as a key, with no padding. */
struct place {
	uint64_t vaddr;
	struct pmcimage *image;
	uintptr_t is_return;
};

/* All places in no image are one. */
static inline struct place
place_key(struct pmcimage_place place)
{
	if (place.image == NULL)
		return ((struct place){ 0 });
	return ((struct place){ place.vaddr, place.image, place.is_return });
}

/* Which samples are taken, and how they are told apart. */
struct chain_rules {
	const struct pmcimage_timeline *timeline;
	const struct selection *selection;
	/* By counter, or TABLE_NO_ROW to pass it by. With none, all are 0. */
	const uint32_t *groups;
	uint32_t depth;	   /* at which chains are cut */
	bool keeps_strays; /* a leaf in no image keeps its address */
	/* If there are facets, a sample's group is that of its origin. */
	struct origin_rules origins;
};

struct unselected {
	uint64_t samples[SERIES_MAX][REASONS];
};

static inline void
unselected_add(struct unselected *sum, const struct unselected *more)
{
	for (size_t i = 0; i < SERIES_MAX; i++)
		for (size_t j = 0; j < REASONS; j++)
			sum->samples[i][j] += more->samples[i][j];
}

/* The key ends after the last pc. */
struct chain {
	uint64_t group;
	struct pmcimage_view view;
	uint64_t pcs[PMCLOG_DEPTH_MAX];
};

/* The selection is not asked. */
static inline bool
is_wanted_sample(const struct chain_rules *rules,
    const struct pmclog_record *record)
{
	return (pmclog_is_sample(record) &&
	    (rules->groups == NULL ||
		rules->groups[record->counter->index] != TABLE_NO_ROW));
}

/* Returns the size of the key. */
static inline size_t
chain_of(struct chain *chain, const struct chain_rules *rules,
    const struct pmclog_record *sample)
{
	size_t size = sizeof(uint64_t) *
	    (sample->depth < rules->depth ? sample->depth : rules->depth);

	chain->group = rules->groups == NULL ?
	    0 :
	    rules->groups[sample->counter->index];
	chain->view = pmcimage_view_of(rules->timeline, sample);
	memcpy(chain->pcs, sample->pcs, size);
	return (offsetof(struct chain, pcs) + size);
}

static inline size_t
chain_depth(size_t key_size)
{
	return ((key_size - offsetof(struct chain, pcs)) / sizeof(uint64_t));
}

/* Root first. Returns how many: an empty chain has one, in no image. */
size_t chain_places(const struct chain *, size_t key_size,
    const struct chain_rules *, struct place places[PMCLOG_DEPTH_MAX]);

#endif
