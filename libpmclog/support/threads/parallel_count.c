/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives each worker a table, and merges the tables under a lock. */
#include "parallel_count.h"
#include "libpmclog/support/error.h"
#include "thread_pool.h"

struct merger
merger_start(size_t threads, const char *things)
{
	return ((struct merger){ .share = thread_share(threads),
	    .things = things,
	    .lock = PTHREAD_MUTEX_INITIALIZER });
}

/* Ends an addition that has worked if `ok`. */
static bool
check_and_unlock(struct merger *merger, bool ok)
{
	merger->limit = check_counts(merger->all.row_count,
	    table_bytes(&merger->all), merger->things);
	ok = ok && !is_error(merger->limit);
	pthread_mutex_unlock(&merger->lock);
	return (ok);
}

bool
merger_add(struct merger *merger, struct table *table)
{
	bool ok;

	pthread_mutex_lock(&merger->lock);
	ok = check_and_unlock(merger,
	    !is_error(merger->limit) &&
		table_absorb(&merger->all, table, NULL));
	table_release(table);
	return (ok);
}

bool
merger_add_all(struct merger *merger, struct table_entry *entries, size_t count)
{
	pthread_mutex_lock(&merger->lock);
	return (check_and_unlock(merger,
	    !is_error(merger->limit) &&
		table_add_all(&merger->all, entries, count)));
}

struct pmclog_error
merger_finish(struct merger *merger, struct table *table,
    struct pmclog_error error)
{
	*table = merger->all;
	pthread_mutex_destroy(&merger->lock);
	return (is_error(merger->limit) ? merger->limit : error);
}

struct count_pass {
	const struct count_task *task;
	struct merger merger;
};

static bool
count_blocks(struct worker *worker, void *context)
{
	struct count_pass *pass = context;
	const struct count_task *task = pass->task;
	void *scratch = array_new(task->scratch_size, 1);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct table table = { 0 };
	bool ok = scratch != NULL;

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL)
			ok = task->count(&table, record, task->context,
			    scratch);
		ok = ok && merger_offer(&pass->merger, &table);
	}
	ok = ok && merger_add(&pass->merger, &table);
	table_release(&table);
	free(scratch);
	return (ok);
}

struct pmclog_error
parallel_count(struct table *table, const struct pmclog_file *log,
    const struct count_task *task, unsigned jobs)
{
	size_t count = workers_count(log, jobs);
	struct count_pass pass = { .task = task,
		.merger = merger_start(count, task->things) };
	struct pmclog_error error = workers_run(log, count, count_blocks,
	    &pass);

	return (merger_finish(&pass.merger, table, error));
}
