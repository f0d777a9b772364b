/* SPDX-License-Identifier: BSD-2-Clause */
/* Sorts from the lowest digit, and skips the digits that all keys share. */
#include "compat/host.h"

#include "radix_sort.h"

#define DIGIT_BITS 11
#define DIGITS (1U << DIGIT_BITS)

bool
radix_sort_start(struct radix_sort *sort, uint32_t count)
{
	size_t room = (size_t)count + 1;

	sort->items = host_resize_table(NULL, room, sizeof(*sort->items));
	sort->spare = host_resize_table(NULL, room, sizeof(*sort->spare));
	sort->count = count;
	if (sort->items == NULL || sort->spare == NULL)
		return (false);
	for (uint32_t i = 0; i < count; i++)
		sort->items[i] = (struct radix_item){ .row = i };
	return (true);
}

void
radix_sort_release(struct radix_sort *sort)
{
	free(sort->items);
	free(sort->spare);
}

static void
sort_by_digit(struct radix_sort *sort, unsigned shift)
{
	struct radix_item *from = sort->items, *to = sort->spare;
	uint32_t starts[DIGITS + 1] = { 0 };

	for (uint32_t i = 0; i < sort->count; i++)
		starts[1 + (from[i].key >> shift) % DIGITS]++;
	for (unsigned digit = 1; digit < DIGITS; digit++)
		starts[digit] += starts[digit - 1];
	for (uint32_t i = 0; i < sort->count; i++)
		to[starts[(from[i].key >> shift) % DIGITS]++] = from[i];
	sort->items = to;
	sort->spare = from;
}

void
radix_sort_by_key(struct radix_sort *sort)
{
	uint64_t differences = 0;

	for (uint32_t i = 0; i < sort->count; i++)
		differences |= sort->items[i].key ^ sort->items[0].key;
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS)
		if ((differences >> shift) % DIGITS != 0)
			sort_by_digit(sort, shift);
}
