/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Counting on several threads into one table. Each thread counts into a table
 * of its own, and adds it to a merger whenever it has grown large. The limits
 * apply to the merged table, so they do not depend on the number of threads.
 */
#pragma once

#include <pthread.h>

#include "libpmclog/support/bounds.h"
#include "libpmclog/support/table.h"

struct merger {
	uint64_t share;	      /* the bytes that one thread's table may have */
	const char *things;   /* what the keys are, for the error at a limit */
	pthread_mutex_t lock; /* for all below */
	struct table all;
	struct pmclog_error limit; /* the one that was exceeded, if any */
};

struct merger merger_start(size_t threads, const char *things);

/* Moves table's rows to merger. Fails if out of memory or over a limit. */
bool merger_add(struct merger *merger, struct table *table);

/* As table_add_all() on the merged table. Fails as merger_add() does. */
bool merger_add_all(struct merger *merger, struct table_entry *entries,
    size_t count);

/* As merger_add(), but only if table has outgrown its share. */
static inline bool
merger_offer(struct merger *merger, struct table *table)
{
	return ((table_bytes(table) <= merger->share &&
		    table->row_count <= DISTINCT_MAX) ||
	    merger_add(merger, table));
}

/*
 * Moves the result to table, which must be empty. Returns the limit that was
 * exceeded, or else error.
 */
struct pmclog_error merger_finish(struct merger *merger, struct table *table,
    struct pmclog_error error);

struct count_task {
	/* Adds record's keys to table. Returns false if out of memory. */
	bool (*count)(struct table *table, const struct pmclog_record *record,
	    const void *context, void *scratch);
	const void *context;
	size_t scratch_size; /* per thread; zeroed at first */
	const char *things;  /* as in struct merger */
};

/*
 * Counts every record of log into table, whose rows come in any order. Release
 * table even after an error.
 */
struct pmclog_error parallel_count(struct table *table,
    const struct pmclog_file *log, const struct count_task *task,
    unsigned jobs);
