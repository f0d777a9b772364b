/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The limits on the memory and disk space that an input can claim, and the
 * errors for exceeding them. docs/limits.md states them.
 */
#pragma once

#include "array.h"
#include "error.h"

/* The size of each table that has a row for a type of record. */
#define RECORD_TYPES (PMCLOG_TYPE_PROC_CREATE + 1)

/* Past this many bytes, compressed data may expand only by the ratio. */
#ifndef LIMIT_UNPACKED_FREELY
#define LIMIT_UNPACKED_FREELY ((uint64_t)1 << 30)
#endif
#define LIMIT_UNPACKED_RATIO 1000

#define LIMIT_PARTS 100000
#define LIMIT_COUNTERS 1000000
#define LIMIT_FLAWS 1000000
#define LIMIT_HISTORY 20000000
#define LIMIT_MEMBERS 2000000 /* of an archive or a tarball */
#define LIMIT_MANIFEST_MIB 256

/* The rows and the bytes of a table of stacks, or of any other counts. */
#define DISTINCT_MAX 30000000
#define COUNTS_GIB_MAX 2
#define COUNTS_BYTES_MAX ((uint64_t)COUNTS_GIB_MAX << 30)

/* Each may become a frame, which takes ten times the memory of a stack. */
#define ADDRESSES_MAX 8000000

/* The counts not yet merged: of one thread, and of all threads together. */
#define THREAD_BYTES_MAX ((uint64_t)128 << 20)
#define THREADS_BYTES_MAX ((uint64_t)1 << 30)

/* The bytes that each of several threads may count before it must merge. */
static inline uint64_t
thread_share(size_t threads)
{
	if (threads <= 1)
		return (COUNTS_BYTES_MAX);
	return (MIN(THREAD_BYTES_MAX, THREADS_BYTES_MAX / threads));
}

/* Reads as "has more than `limit` `things`". */
static inline struct pmclog_error
limit_error(uint64_t limit, const char *things)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_LIMIT,
	    .value = limit,
	    .detail = things });
}

static inline struct pmclog_error
too_many(const char *things)
{
	return (limit_error(DISTINCT_MAX, things));
}

static inline struct pmclog_error
too_many_addresses(void)
{
	return (limit_error(ADDRESSES_MAX, "distinct addresses"));
}

static inline struct pmclog_error
too_many_events(void)
{
	return (limit_error(INT64_MAX, "events, at the logged rates"));
}

/* No error, or the limit that a table of `things` of this size exceeds. */
static inline struct pmclog_error
check_counts(uint64_t rows, uint64_t bytes, const char *things)
{
	if (rows > DISTINCT_MAX)
		return (too_many(things));
	if (bytes <= COUNTS_BYTES_MAX)
		return (no_error());
	return (limit_error(COUNTS_GIB_MAX, "GiB of distinct stacks to keep"));
}
