/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Numbers keys of 64 and 32 bits from 0, as they first appear. A key lies in
 * its slot, so a search reads one line of memory where a table reads three. All
 * zero is empty.
 */
#pragma once

#include "table.h"

struct numbering_key {
	uint64_t wide;
	uint32_t narrow;
};

struct numbering {
	struct numbering_slot {
		uint64_t wide;
		uint32_t narrow;
		uint32_t number_plus_one; /* 0 in a free slot */
	} * slots;
	uint32_t count, slot_count;
};

/* Returns false if out of memory. */
bool numbering_grow(struct numbering *numbering);

static inline uint32_t
numbering_home(const struct numbering *numbering, struct numbering_key key)
{
	uint64_t salt = (uintptr_t)&hash_salt * HASH_STEP;
	uint64_t mixed = host_fold(key.wide ^ salt,
	    key.narrow ^ salt ^ HASH_MIX);

	return ((mixed * HASH_STEP >> 32) & (numbering->slot_count - 1));
}

/* The key's slot, or the free one where it belongs. There must be slots. */
static inline struct numbering_slot *
numbering_slot_of(const struct numbering *numbering, struct numbering_key key)
{
	for (uint32_t at = numbering_home(numbering, key);; at++) {
		struct numbering_slot *slot =
		    &numbering->slots[at & (numbering->slot_count - 1)];

		if (((slot->wide == key.wide) & (slot->narrow == key.narrow)) |
		    (slot->number_plus_one == 0))
			return (slot);
	}
}

PREFETCHER void
numbering_prefetch(const struct numbering *numbering, struct numbering_key key)
{
	if (numbering->slots != NULL)
		__builtin_prefetch(&numbering->slots[numbering_home(numbering,
		    key)]);
}

/* The number of `key`, or TABLE_NO_ROW. */
static inline uint32_t
numbering_find(const struct numbering *numbering, struct numbering_key key)
{
	if (numbering->slots == NULL)
		return (TABLE_NO_ROW);
	return (numbering_slot_of(numbering, key)->number_plus_one - 1);
}

/*
 * Adds `key` if it is new. Returns its number; TABLE_NO_ROW if out of memory.
 */
static inline uint32_t
numbering_add(struct numbering *numbering, struct numbering_key key)
{
	struct numbering_slot *slot;

	if (numbering->count == numbering->slot_count / 2 &&
	    !numbering_grow(numbering))
		return (TABLE_NO_ROW);
	if ((slot = numbering_slot_of(numbering, key))->number_plus_one == 0)
		*slot = (struct numbering_slot){ .wide = key.wide,
			.narrow = key.narrow,
			.number_plus_one = ++numbering->count };
	return (slot->number_plus_one - 1);
}

static inline void
numbering_release(struct numbering *numbering)
{
	free(numbering->slots);
	*numbering = (struct numbering){ 0 };
}
