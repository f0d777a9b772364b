/*
 * One table that several threads fill within the bound on memory. Each counts
 * in a table of its own, and hands that over whenever it has grown large. The
 * bound is on the merged table, so it does not depend on the number of threads.
 */
#ifndef LIBPMCLOG_SUPPORT_MERGER_H
#define LIBPMCLOG_SUPPORT_MERGER_H

#include <pthread.h>

#include "bounds.h"
#include "table.h"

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
