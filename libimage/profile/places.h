/* SPDX-License-Identifier: BSD-2-Clause */
/* Places as keys: a place is an address as an image and a vaddr. */
#pragma once

#include "libpmclog/support/numbering.h"
#include "pmcimage.h"

/* A struct pmcimage_place with no padding. */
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

/* A set of places, in rows from 0 on. All zero is empty. */
struct places {
	struct place *all;
	size_t count;
	struct numbering images, keys;
};

/*
 * Adds those of the `count` `keys` that are new, and puts the row of each in
 * `rows`. Returns false if out of memory.
 */
bool places_add(struct places *places, const struct place *keys, size_t count,
    uint32_t *rows);

/* As places_add() with all of `from`, which it releases. */
bool places_absorb(struct places *into, struct places *from, uint32_t *rows);

/* Puts the row of each of `count` `keys` in `rows`. Fails if one has none. */
bool places_find_all(const struct places *places,
    const struct pmcimage_place *keys, size_t count, uint32_t *rows);

/* The most that they take, which is just after both arrays have doubled. */
static inline uint64_t
places_bytes(const struct places *places)
{
	return (places->count *
	    (2 * sizeof(struct place) + 4 * sizeof(struct numbering_slot)));
}

/*
 * The rows of `places` in the order that is fastest to name: by image, flags
 * and vaddr. Returns an array to free, or NULL.
 */
uint32_t *places_in_order(const struct places *places);

/* Leaves an empty set. */
void places_release(struct places *places);
