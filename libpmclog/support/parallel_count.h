/* A pass over a log, on several threads, that counts things into one table. */
#ifndef LIBPMCLOG_SUPPORT_PARALLEL_COUNT_H
#define LIBPMCLOG_SUPPORT_PARALLEL_COUNT_H

#include <pthread.h>

#include "bounds.h"
#include "pmclog.h"
#include "table.h"

struct count_task {
	/* Adds a record's keys. Returns false when memory runs out. */
	bool (*count)(struct table *, const struct pmclog_record *,
	    const void *context, void *scratch);
	const void *context;
	size_t
	    scratch_size;   /* each thread has as many bytes, zeroed at first */
	const char *things; /* what the keys are, for the error at the limit */
};

/* The rows come in any order. Release the table even on an error. */
struct pmclog_error parallel_count(struct table *, const struct pmclog_file *,
    const struct count_task *, unsigned jobs);

/*
 * One table that several threads fill within the bound on memory. Each counts
 * in a table of its own, and hands that over whenever it has grown large. The
 * bound is on the merged table, so it does not depend on the number of threads.
 */

struct merger {
	uint64_t share;	      /* the bytes that one thread's table may have */
	const char *things;   /* what the keys are, for the error */
	pthread_mutex_t lock; /* for the rest */
	struct table all;
	struct pmclog_error limit; /* that was passed, if any */
};

struct merger merger_start(size_t threads, const char *things);

/*
 * Moves the rows of `table` to the merger. Returns false if memory runs out or
 * the bound is passed.
 */
bool merger_take(struct merger *merger, struct table *table);

/* The same, but only if `table` has outgrown its share. */
static inline bool
merger_offer(struct merger *merger, struct table *table)
{
	return ((table_bytes(table) <= merger->share &&
		    table->row_count <= DISTINCT_MAX) ||
	    merger_take(merger, table));
}

/*
 * Moves the result to `table`, which must be empty. Returns the limit that was
 * passed, or else `error`.
 */
struct pmclog_error merger_finish(struct merger *merger, struct table *table,
    struct pmclog_error error);

#endif
