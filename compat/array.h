/*
 * Arrays. Those that grow do so by doubling, and need no capacity beside their
 * count.
 */
#ifndef COMPAT_ARRAY_H
#define COMPAT_ARRAY_H

#include <stdlib.h>

/* The number of items in an array of fixed size. */
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define LEAST(a, b) ((a) < (b) ? (a) : (b))

/* -1, 0 or 1, for qsort. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * A binary search. is_before is an expression in the variable at, which holds
 * from first up to some index, and not from there to end. at becomes that
 * index.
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

/* A zeroed array. Unlike calloc's, its NULL always means no memory. */
static inline void *
array_new(size_t count, size_t item_size)
{
	return (calloc(count == 0 ? 1 : count, item_size));
}

/*
 * Returns the array with room for one more item, or NULL when memory runs
 * out, which leaves it as it was. It must have grown by this call alone.
 */
static inline void *
array_room(void *items, size_t count, size_t item_size)
{
	if ((count & (count - 1)) != 0)
		return (items);
	return (reallocarray(items, count == 0 ? 1 : 2 * count, item_size));
}

#endif
