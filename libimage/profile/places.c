/* SPDX-License-Identifier: BSD-2-Clause */
/* Numbers places, and sorts them. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/radix_sort.h"

#include "places.h"

static struct numbering_key
image_key(const struct pmcimage *image)
{
	return ((struct numbering_key){ .wide = (uintptr_t)image });
}

static struct numbering_key
key_in(uint32_t image, const struct place *place)
{
	return ((struct numbering_key){ .wide = place->vaddr,
	    .narrow = image << PLACE_FLAG_BITS | place->flags });
}

static bool
add_batch(struct places *places, const struct place *keys, size_t count,
    uint32_t *rows)
{
	struct numbering_key short_keys[TABLE_BATCH];
	uint32_t image = 0;

	for (size_t i = 0; i < count; i++) {
		if ((i == 0 || keys[i].image != keys[i - 1].image) &&
		    (image = numbering_add(&places->images,
			 image_key(keys[i].image))) == TABLE_NO_ROW)
			return (false);
		short_keys[i] = key_in(image, &keys[i]);
		numbering_prefetch(&places->keys, short_keys[i]);
	}
	for (size_t i = 0; i < count; i++)
		if ((rows[i] = numbering_add(&places->keys, short_keys[i])) ==
			TABLE_NO_ROW ||
		    (rows[i] == places->count &&
			!ARRAY_ADD(places->all, places->count, &keys[i])))
			return (false);
	return (true);
}

bool
places_add(struct places *places, const struct place *keys, size_t count,
    uint32_t *rows)
{
	for (size_t at = 0; at < count; at += TABLE_BATCH)
		if (!add_batch(places, keys + at, MIN(count - at, TABLE_BATCH),
			rows + at))
			return (false);
	return (true);
}

bool
places_absorb(struct places *into, struct places *from, uint32_t *rows)
{
	struct places empty = *into;
	bool ok = true;

	if (into->count > 0) {
		ok = places_add(into, from->all, from->count, rows);
	} else {
		*into = *from;
		*from = empty;
		for (size_t i = 0; i < into->count; i++)
			rows[i] = i;
	}
	places_release(from);
	return (ok);
}

bool
places_find_all(const struct places *places, const struct pmcimage_place *keys,
    size_t count, uint32_t *rows)
{
	for (size_t i = 0; i < count; i++) {
		struct place key = place_key(keys[i]);

		if ((rows[i] = numbering_find(&places->images,
			 image_key(key.image))) == TABLE_NO_ROW)
			return (false);
		numbering_prefetch(&places->keys, key_in(rows[i], &key));
	}
	for (size_t i = 0; i < count; i++) {
		struct place key = place_key(keys[i]);

		if ((rows[i] = numbering_find(&places->keys,
			 key_in(rows[i], &key))) == TABLE_NO_ROW)
			return (false);
	}
	return (true);
}

void
places_release(struct places *places)
{
	free(places->all);
	numbering_release(&places->images);
	numbering_release(&places->keys);
	*places = (struct places){ .all = NULL };
}

uint32_t *
places_in_order(const struct places *places)
{
	struct radix_sort sort;
	uint32_t *rows = NULL;

	if (radix_sort_start(&sort, places->count) &&
	    (rows = array_new(sort.count, sizeof(*rows))) != NULL) {
		for (uint32_t i = 0; i < sort.count; i++)
			sort.items[i].key = places->all[i].vaddr;
		radix_sort_by_key(&sort);
		for (uint32_t i = 0; i < sort.count; i++) {
			const struct place *place =
			    &places->all[sort.items[i].row];

			/* An image is aligned, so its address has spare bits.
			 */
			sort.items[i].key = (uintptr_t)place->image |
			    place->flags;
		}
		radix_sort_by_key(&sort);
		for (uint32_t i = 0; i < sort.count; i++)
			rows[i] = sort.items[i].row;
	}
	radix_sort_release(&sort);
	return (rows);
}
