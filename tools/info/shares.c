/* Surveys the share that each name of a process has of each event. */
#include "facts.h"

static bool
add(struct table *table, struct fact fact, uint64_t count)
{
	return (table_add(table, &fact, FACT_KEY_SIZE, count) != TABLE_NO_ROW);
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
		    (struct fact){ .part = 0,
			.event = event,
			.topic = TOPIC_RATE,
			.number = 0,
			.value = rate },
		    1) &&
	    add(table,
		(struct fact){ .part = 0,
		    .event = event,
		    .topic = TOPIC_NAME,
		    .number = name },
		1) &&
	    add(table,
		(struct fact){ .part = 0,
		    .event = event,
		    .topic = TOPIC_NAME_WEIGHT,
		    .number = name },
		rate == 0 ? 1 : rate));
}

struct pmclog_error
survey_take_names(struct survey *survey, const struct pmclog_file *log,
    unsigned jobs)
{
	const struct census census = { .count = add_record,
		.context = &survey->names,
		.things = "distinct names of processes" };

	*survey = (struct survey){ .log = log };
	if (!names_build(&survey->names, log))
		return ((struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY });
	return (facts_count(survey, &census, jobs));
}
