/* Gives each worker a table, and merges them. */
#include "compat/array.h"

#include "bounds.h"
#include "census.h"
#include "workers.h"

struct taking {
	const struct census *census;
	struct table *tables;
};

static bool
count_blocks(struct worker *worker, void *context)
{
	const struct taking *taking = context;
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
		if (table.row_count > DISTINCT_MAX)
			worker_fail(worker, too_many(census->things));
	}
	taking->tables[worker_index(worker)] = table;
	free(scratch);
	return (ok);
}

struct pmclog_error
census_take(struct table *table, const struct pmclog_file *log,
    const struct census *census, unsigned jobs)
{
	size_t count = workers_count(log, jobs);
	struct taking taking = { census, array_new(count, sizeof(*table)) };
	struct pmclog_error error = { PMCLOG_FAULT_MEMORY };

	if (taking.tables == NULL)
		return (error);
	error = workers_run(log, count, count_blocks, &taking);
	*table = taking.tables[0];
	for (size_t i = 1; i < count; i++) {
		if (error.fault == PMCLOG_FAULT_NONE &&
		    !table_merge(table, &taking.tables[i], NULL))
			error.fault = PMCLOG_FAULT_MEMORY;
		if (table->row_count > DISTINCT_MAX)
			error = too_many(census->things);
		table_release(&taking.tables[i]);
	}
	free(taking.tables);
	return (error);
}
