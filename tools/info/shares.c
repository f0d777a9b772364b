/* Surveys the share that each name of a process has of each event. */
#include "log_stats.h"

static bool
add(struct table *table, struct stat_row fact, uint64_t count)
{
	return (table_add(table, &fact, STAT_KEY_SIZE, count) != TABLE_NO_ROW);
}

static bool
add_record(struct table *table, const struct pmclog_record *record,
    const void *names, void *scratch)
{
	uint32_t event, name;
	uint64_t rate;

	(void)scratch;
	if (!pmclog_is_sample(record))
		return (true);
	event = record->counter->event->index;
	rate = record->counter->rate;
	name = name_of_process(names, record);
	return (add(table,
		    (struct stat_row){ .part = 0,
			.event = event,
			.topic = TOPIC_RATE,
			.number = 0,
			.value = rate },
		    1) &&
	    add(table,
		(struct stat_row){ .part = 0,
		    .event = event,
		    .topic = TOPIC_NAME,
		    .number = name },
		1) &&
	    add(table,
		(struct stat_row){ .part = 0,
		    .event = event,
		    .topic = TOPIC_NAME_WEIGHT,
		    .number = name },
		rate == 0 ? 1 : rate));
}

struct pmclog_error
log_stats_count_names(struct log_stats *stats, const struct pmclog_file *log,
    unsigned jobs)
{
	const struct count_task task = { .count = add_record,
		.context = &stats->names,
		.things = "distinct names of processes" };

	*stats = (struct log_stats){ .log = log };
	if (!task_names_build(&stats->names, log))
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY });
	return (stat_rows_count(stats, &task, jobs));
}
