/* Merges the tables of threads under a lock. */
#include "merger.h"

struct merger
merger_start(size_t threads, const char *things)
{
	return ((struct merger){ .share = thread_share(threads),
	    .things = things,
	    .lock = PTHREAD_MUTEX_INITIALIZER });
}

bool
merger_take(struct merger *merger, struct table *table)
{
	bool ok;

	pthread_mutex_lock(&merger->lock);
	ok = merger->limit.fault == PMCLOG_FAULT_NONE &&
	    table_absorb(&merger->all, table, NULL);
	merger->limit = check_counts(merger->all.row_count,
	    table_bytes(&merger->all), merger->things);
	ok = ok && merger->limit.fault == PMCLOG_FAULT_NONE;
	pthread_mutex_unlock(&merger->lock);
	table_release(table);
	return (ok);
}

struct pmclog_error
merger_finish(struct merger *merger, struct table *table,
    struct pmclog_error error)
{
	*table = merger->all;
	pthread_mutex_destroy(&merger->lock);
	return (merger->limit.fault != PMCLOG_FAULT_NONE ? merger->limit :
							   error);
}
