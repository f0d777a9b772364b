/* When a record happened, within its part. */
#ifndef LIBPMCLOG_MOMENT_H
#define LIBPMCLOG_MOMENT_H

#include "compat/array.h"

#include "pmclog.h"

struct moment {
	uint64_t time;
	uint64_t offset;
};

static inline struct moment
moment_of(const struct pmclog_record *record)
{
	return ((struct moment){ record->time, record->offset });
}

static inline int
moment_compare(const struct pmclog_part *part, struct moment a, struct moment b)
{
	if (part->in_file_order || a.time == b.time)
		return (COMPARE(a.offset, b.offset));
	return (COMPARE(a.time, b.time));
}

#endif
