/* The limits on what an analysis keeps. docs/limits.md states them. */
#ifndef PROFILE_BOUNDS_H
#define PROFILE_BOUNDS_H

#include <errno.h>

#include "pmcimage.h"

/* Of stacks, of addresses, and of all else that is counted by a key. */
#define DISTINCT_MAX 30000000

static inline struct pmclog_error
memory_error_unless(bool ok)
{
	return ((struct pmclog_error){
	    ok ? PMCLOG_FAULT_NONE : PMCLOG_FAULT_MEMORY });
}

static inline struct pmclog_error
too_many(const char *things)
{
	return ((struct pmclog_error){ PMCLOG_FAULT_LIMIT,
	    .value = DISTINCT_MAX, .detail = things });
}

static inline struct pmclog_error
too_many_events(void)
{
	return ((struct pmclog_error){ PMCLOG_FAULT_LIMIT, .value = INT64_MAX,
	    .detail = "events, at the logged rates" });
}

/* Why pmcimage_timeline_new() has just failed. */
static inline struct pmclog_error
timeline_error(void)
{
	if (errno != EOVERFLOW)
		return ((struct pmclog_error){ PMCLOG_FAULT_MEMORY });
	return ((struct pmclog_error){ PMCLOG_FAULT_LIMIT,
	    .value = PMCIMAGE_TIMELINE_MAX >> 30,
	    .detail = "GiB of mappings to keep" });
}

#endif
