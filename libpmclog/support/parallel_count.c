/* Gives each worker a table, and merges them. */
#include "array.h"

#include "merger.h"
#include "parallel_count.h"
#include "workers.h"

struct taking {
	const struct census *census;
	struct merger merger;
};

static bool
count_blocks(struct worker *worker, void *context)
{
	struct taking *taking = context;
	const struct census *census = taking->census;
	void *scratch = array_new(census->scratch_size, 1);
	const struct pmclog_record *record;
	struct pmclog_reader *reader;
	struct table table = { 0 };
	bool ok = scratch != NULL;

	while (ok && (reader = worker_next_block(worker)) != NULL) {
		while (ok && (record = pmclog_reader_next(reader)) != NULL)
			ok = census->count(&table, record, census->context,
			    scratch);
		ok = ok && merger_offer(&taking->merger, &table);
	}
	ok = ok && merger_take(&taking->merger, &table);
	table_release(&table);
	free(scratch);
	return (ok);
}

struct pmclog_error
census_take(struct table *table, const struct pmclog_file *log,
    const struct census *census, unsigned jobs)
{
	size_t count = workers_count(log, jobs);
	struct taking taking = { .census = census,
		.merger = merger_start(count, census->things) };
	struct pmclog_error error = workers_run(log, count, count_blocks,
	    &taking);

	return (merger_finish(&taking.merger, table, error));
}
