/* SPDX-License-Identifier: BSD-2-Clause */
/* Arrays: their sizes, searching them, and making them grow. */
#pragma once

#include <sys/param.h> /* MIN, MAX, and on FreeBSD nitems */

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifndef nitems
#define nitems(array) (sizeof(array) / sizeof((array)[0]))
#endif

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * A binary search. Sets `at` to the first index in [first, end) for which
 * is_before, an expression in `at`, is false; or to end if there is none.
 */
#define BISECT(at, first, end, is_before)                 \
	do {                                              \
		size_t low_ = (first), high_ = (end);     \
                                                          \
		while (low_ < high_) {                    \
			(at) = low_ + (high_ - low_) / 2; \
			if (is_before)                    \
				low_ = (at) + 1;          \
			else                              \
				high_ = (at);             \
		}                                         \
		(at) = low_;                              \
	} while (0)

/* A zeroed array. Unlike calloc(), returns NULL only if out of memory. */
static inline void *
array_new(size_t count, size_t item_size)
{
	return (calloc(count == 0 ? 1 : count, item_size));
}

/*
 * Returns items with room for one more. If out of memory, returns NULL and
 * leaves items valid. The capacity is count rounded up to a power of two, so
 * the array must have grown by this call alone.
 */
static inline void *
array_room(void *items, size_t count, size_t item_size)
{
	if ((count & (count - 1)) != 0)
		return (items);
	return (reallocarray(items, count == 0 ? 1 : 2 * count, item_size));
}

static inline bool
array_add(void *address, size_t *count, const void *item, size_t item_size)
{
	char *items;

	memcpy(&items, address, sizeof(items));
	if ((items = array_room(items, *count, item_size)) == NULL)
		return (false);
	memcpy(address, &items, sizeof(items));
	memcpy(items + (*count)++ * item_size, item, item_size);
	return (true);
}

/* Copies *item to the end of such an array. False means out of memory. */
#define ARRAY_ADD(items, count, item) \
	array_add(&(items), &(count), true ? (item) : (items), sizeof(*(items)))

/*
 * For an array that also shrinks, and so keeps its capacity in *room. Returns
 * items with room for more than count, or NULL as array_room() does.
 */
static inline void *
array_reserve(void *items, size_t *room, size_t count, size_t item_size)
{
	if (count < *room)
		return (items);
	if ((items = reallocarray(items, count + 1, 2 * item_size)) != NULL)
		*room = 2 * (count + 1);
	return (items);
}
