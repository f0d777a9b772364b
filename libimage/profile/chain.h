/* What tells a sample from others, and the places that it stands for. */
#ifndef LIBIMAGE_PROFILE_CHAIN_H
#define LIBIMAGE_PROFILE_CHAIN_H

#include "libpmclog/support/array.h"

#include "labels.h"
#include "libimage/select/selection.h"
#include "pmcimage.h"

/* A place as a key, with no padding. */
struct place {
	uint64_t vaddr;
	struct pmcimage *image;
	uintptr_t flags;
};

#define PLACE_IS_RETURN 0x1
#define PLACE_IS_INFERRED 0x2
#define PLACE_FLAG_BITS 2

static inline struct place
place_key(struct pmcimage_place place)
{
	return ((struct place){ .vaddr = place.vaddr,
	    .image = place.image,
	    .flags = place.is_return * PLACE_IS_RETURN |
		place.is_inferred * PLACE_IS_INFERRED });
}

static inline const struct place *
place_at(const struct table *places, uint32_t row)
{
	return ((const struct place *)table_key(places, 0) + row);
}

/* Which samples are taken, and how they are told apart. */
struct chain_rules {
	const struct pmcimage_timeline *timeline;
	const struct selection *selection;
	/* By counter, or TABLE_NO_ROW to pass it by. With none, all are 0. */
	const uint32_t *groups;
	uint32_t depth; /* at which chains are cut */
	/* Markers are in no image, and a leaf in none keeps its address. */
	bool is_for_pmcstat;
	bool infers_callers; /* that the chain has skipped */
	/* If there are facets, a sample's group is that of its origin. */
	struct label_rules origins;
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

struct chain {
	struct pmcimage_view view;
	const pmclog_word *pcs;
	uint32_t depth, group;
	uint32_t capture_row, traits; /* for capturecount.c */
};

static inline bool
views_are_equal(struct pmcimage_view a, struct pmcimage_view b)
{
	return (a.kernel == b.kernel && a.user == b.user && a.jit == b.jit &&
	    a.flags == b.flags);
}

/* The selection is not asked. */
static inline bool
is_wanted_sample(const struct chain_rules *rules,
    const struct pmclog_record *record)
{
	return (pmclog_is_sample(record) &&
	    (rules->groups == NULL ||
		rules->groups[record->counter->index] != TABLE_NO_ROW));
}

/* It points into the sample. */
static inline struct chain
chain_of(const struct chain_rules *rules, const struct pmclog_record *sample)
{
	return ((struct chain){
	    .view = pmcimage_view_of(rules->timeline, sample),
	    .pcs = sample->pcs,
	    .depth = MIN(sample->depth, rules->depth),
	    .group = rules->groups == NULL ?
		0 :
		rules->groups[sample->counter->index] });
}

/*
 * Leaf first. Returns how many: an empty chain has one, in no image. All places
 * in no image are one, but for a leaf that the rules keep. Returns 0 when
 * memory runs out.
 */
size_t chain_locate(const struct chain *, const struct chain_rules *,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX]);

#endif
