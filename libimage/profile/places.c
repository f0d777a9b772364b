/* SPDX-License-Identifier: BSD-2-Clause */
/* Numbers places, and sorts them. */
#include "compat/host.h"
#include "libpmclog/support/array.h"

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

/* The sort is a radix sort, which skips the digits that all keys share. */
#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)

struct sort_item {
	uint64_t key;
	uint32_t row;
};

struct sorting {
	struct sort_item *items, *spare;
	uint32_t count;
};

static void
sort_by_digit(struct sorting *sorting, unsigned shift)
{
	struct sort_item *from = sorting->items, *to = sorting->spare;
	uint32_t starts[DIGITS + 1] = { 0 };

	for (uint32_t i = 0; i < sorting->count; i++)
		starts[1 + (from[i].key >> shift) % DIGITS]++;
	for (unsigned digit = 1; digit < DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (uint32_t i = 0; i < sorting->count; i++)
		to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
	sorting->items = to;
	sorting->spare = from;
}

/* Equal keys keep their order. */
static void
sort_by_key(struct sorting *sorting)
{
	uint64_t differences = 0;

	for (uint32_t i = 0; i < sorting->count; i++)
		differences |= sorting->items[i].key ^ sorting->items[0].key;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS)
		if ((differences >> shift) % DIGITS != 0)
			sort_by_digit(sorting, shift);
}

static void
sort_places(struct sorting *sorting, const struct places *places)
{
	for (uint32_t i = 0; i < sorting->count; i++)
		sorting->items[i] =
		    (struct sort_item){ .key = places->all[i].vaddr, .row = i };
	sort_by_key(sorting);
	for (uint32_t i = 0; i < sorting->count; i++) {
		struct sort_item *item = &sorting->items[i];
		const struct place *place = &places->all[item->row];

		/* An image is aligned, so its address has bits to spare. */
		item->key = (uintptr_t)place->image | place->flags;
	}
	sort_by_key(sorting);
}

uint32_t *
places_in_order(const struct places *places)
{
	uint32_t count = places->count, *rows = NULL;
	struct sorting sorting = { .items = host_resize_table(NULL, count + 1,
				       sizeof(struct sort_item)),
		.spare = host_resize_table(NULL, count + 1,
		    sizeof(struct sort_item)),
		.count = count };

	if (sorting.items != NULL && sorting.spare != NULL &&
	    (rows = array_new(count, sizeof(*rows))) != NULL) {
		sort_places(&sorting, places);
		for (uint32_t i = 0; i < count; i++)
			rows[i] = sorting.items[i].row;
	}
	free(sorting.items);
	free(sorting.spare);
	return (rows);
}
