/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps ranges in order, for a binary search. */
#include "ranges.h"
#include "array.h"

bool
ranges_add(struct ranges *ranges, struct range range)
{
	return (ARRAY_ADD(ranges->all, ranges->count, &range));
}

static int
by_first(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return (COMPARE(a->first, b->first));
}

/* A range that lies inside an earlier one is extended to that one's end. */
void
ranges_finish(struct ranges *ranges)
{
	struct range *all = ranges->all;

	if (ranges->count > 0)
		qsort(all, ranges->count, sizeof(*all), by_first);
	for (size_t i = 1; i < ranges->count; i++)
		if (all[i].last < all[i - 1].last)
			all[i].last = all[i - 1].last;
}

bool
ranges_add_others(struct ranges *others, const struct ranges *ranges,
    uint32_t max)
{
	uint64_t next = 0;

	for (size_t i = 0; i < ranges->count; i++) {
		if (ranges->all[i].first > next &&
		    !ranges_add(others,
			(struct range){ .first = next,
			    .last = ranges->all[i].first - 1 }))
			return (false);
		next = ranges->all[i].last + 1;
	}
	return (next > max ||
	    ranges_add(others, (struct range){ .first = next, .last = max }));
}

bool
ranges_have(const struct ranges *ranges, uint64_t number)
{
	size_t at;

	BISECT(at, 0, ranges->count, ranges->all[at].first <= number);
	return (at > 0 && number <= ranges->all[at - 1].last);
}
