/* SPDX-License-Identifier: BSD-2-Clause */
/* Places as keys: a place is an address as an image and a vaddr. */
#pragma once

#include "libpmclog/support/table.h"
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

static inline const struct place *
place_at(const struct table *places, uint32_t row)
{
	return ((const struct place *)table_key(places, 0) + row);
}

/*
 * The rows of `places` in the order that is fastest to name: by image, flags
 * and vaddr. Returns an array to free, or NULL.
 */
uint32_t *places_in_order(const struct table *places);
