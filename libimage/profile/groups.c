/* Numbers the groups. */
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "groups.h"

uint32_t *
groups_of_counters(struct table *groups, const struct pmclog_file *log)
{
	size_t count = pmclog_file_counters(log);
	uint32_t *numbers = array_new(count, sizeof(*numbers));

	for (size_t i = 0; numbers != NULL && i < count; i++) {
		const struct pmclog_counter *counter = pmclog_file_counter(log,
		    i);
		struct group group = { .pmcid = counter->pmcid,
			.rate = counter->rate };

		snprintf(group.event, sizeof(group.event), "%s",
		    counter->event->name);
		numbers[i] = table_add(groups, &group, sizeof(group), 0);
		if (numbers[i] == TABLE_NO_ROW) {
			free(numbers);
			return (NULL);
		}
	}
	return (numbers);
}

static uint32_t *
first_alike(const struct table *groups, bool by_rate)
{
	uint32_t *first = array_new(groups->row_count, sizeof(*first));
	struct table events = { 0 }; /* each counts its first group */

	for (uint32_t i = 0; first != NULL && i < groups->row_count; i++) {
		struct group key = *group_at(groups, i);
		uint32_t row;

		key.pmcid = 0;
		key.rate = by_rate ? key.rate : 0;
		if ((row = table_intern(&events, &key, sizeof(key), i)) ==
		    TABLE_NO_ROW) {
			free(first);
			first = NULL;
		} else {
			first[i] = events.rows[row].count;
		}
	}
	table_release(&events);
	return (first);
}

uint32_t *
groups_events(const struct table *groups)
{
	return (first_alike(groups, false));
}

uint32_t *
groups_rates(const struct table *groups)
{
	return (first_alike(groups, true));
}
