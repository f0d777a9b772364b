/* The limits on what an analysis keeps. docs/limits.md states them. */
#ifndef LIBPMCLOG_SUPPORT_BOUNDS_H
#define LIBPMCLOG_SUPPORT_BOUNDS_H

#include <errno.h>

#include "array.h"

#include "pmcimage.h"

/* Of stacks and of all else that is counted by a key: how many, and their
 * bytes. */
#define DISTINCT_MAX 30000000
#define COUNTS_GIB_MAX 2
#define COUNTS_BYTES_MAX ((uint64_t)COUNTS_GIB_MAX << 30)

/* Each may become a frame, which takes ten times the memory of a stack. */
#define ADDRESSES_MAX 8000000

/* What threads hold apart from the merged counts: each, and all together. */
#define THREAD_BYTES_MAX ((uint64_t)128 << 20)
#define THREADS_BYTES_MAX ((uint64_t)1 << 30)

/* A single thread has nothing to merge. */
static inline uint64_t
thread_share(size_t threads)
{
	if (threads <= 1)
		return (COUNTS_BYTES_MAX);
	return (MIN(THREAD_BYTES_MAX, THREADS_BYTES_MAX / threads));
}

static inline struct pmclog_error
memory_error_unless(bool ok)
{
	return ((struct pmclog_error){
	    .fault = ok ? PMCLOG_FAULT_NONE : PMCLOG_FAULT_MEMORY });
}

static inline struct pmclog_error
too_many(const char *things)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = DISTINCT_MAX,
	    .detail = things });
}

static inline struct pmclog_error
too_many_addresses(void)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = ADDRESSES_MAX,
	    .detail = "distinct addresses" });
}

/* No error, or the limit that so many `things`, in so many bytes, have passed.
 */
static inline struct pmclog_error
check_counts(uint64_t rows, uint64_t bytes, const char *things)
{
	if (rows > DISTINCT_MAX)
		return (too_many(things));
	if (bytes <= COUNTS_BYTES_MAX)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_NONE });
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = COUNTS_GIB_MAX,
	    .detail = "GiB of distinct stacks to keep" });
}

static inline struct pmclog_error
too_many_events(void)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = INT64_MAX,
	    .detail = "events, at the logged rates" });
}

/* Why pmcimage_timeline_new() has just failed. */
static inline struct pmclog_error
timeline_error(void)
{
	if (errno != EOVERFLOW)
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY });
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = PMCIMAGE_TIMELINE_MAX >> 30,
	    .detail = "GiB of mappings to keep" });
}

#endif
