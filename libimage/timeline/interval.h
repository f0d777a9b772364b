/* SPDX-License-Identifier: BSD-2-Clause */
/* The time around a record in which a lookup gives the same, for caches. */
#pragma once

#include "libpmclog/support/array.h"
#include "pmclog.h"

/* Stamps, or else offsets in the log. It includes neither bound. */
struct interval {
	uint64_t after, before;
	bool is_of_offsets;
};

static inline struct interval
interval_of_part(const struct pmclog_part *part)
{
	return ((struct interval){ .before = UINT64_MAX,
	    .is_of_offsets = part->in_file_order });
}

static inline bool
interval_has(const struct interval *interval,
    const struct pmclog_record *record)
{
	uint64_t position = interval->is_of_offsets ? record->offset :
						      record->time;

	return (position > interval->after && position < interval->before);
}

/* Narrows it to between two changes, of which either may be NULL. */
static inline void
interval_narrow(struct interval *interval, const struct pmclog_moment *last,
    const struct pmclog_moment *next)
{
	bool is_of_offsets = interval->is_of_offsets;

	if (last != NULL)
		interval->after = MAX(interval->after,
		    is_of_offsets ? last->offset : last->time);
	if (next != NULL)
		interval->before = MIN(interval->before,
		    is_of_offsets ? next->offset : next->time);
}
