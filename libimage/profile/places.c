/* SPDX-License-Identifier: BSD-2-Clause */
/* A radix sort, which skips the digits that all keys share. */
#include "compat/host.h"
#include "libpmclog/support/array.h"

#include "places.h"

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
sort_places(struct sorting *sorting, const struct table *places)
{
	for (uint32_t i = 0; i < sorting->count; i++)
		sorting->items[i] = (struct sort_item){
			.key = place_at(places, i)->vaddr,
			.row = i
		};
	sort_by_key(sorting);
	for (uint32_t i = 0; i < sorting->count; i++) {
		struct sort_item *item = &sorting->items[i];
		const struct place *place = place_at(places, item->row);

		/* An image is aligned, so its address has bits to spare. */
		item->key = (uintptr_t)place->image | place->flags;
	}
	sort_by_key(sorting);
}

uint32_t *
places_in_order(const struct table *places)
{
	uint32_t count = places->row_count, *rows = NULL;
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
