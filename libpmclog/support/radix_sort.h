/* SPDX-License-Identifier: BSD-2-Clause */
/* Orders many rows by keys of 64 bits, several times as fast as qsort(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct radix_item {
	uint64_t key;
	uint32_t row;
};

struct radix_sort {
	struct radix_item *items, *spare;
	uint32_t count;
};

/*
 * Makes an item for each of `count` rows, whose key the caller sets. Returns
 * false if out of memory. Release `sort` either way.
 */
bool radix_sort_start(struct radix_sort *sort, uint32_t count);
void radix_sort_release(struct radix_sort *sort);

/* Equal keys keep their order, so sort by the weakest key first. */
void radix_sort_by_key(struct radix_sort *sort);
