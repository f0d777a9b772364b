/* Keeps and sums the counts of a capture. */
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "capture.h"
#include "libimage/select/units.h"

enum recorder
recorder_of(const struct pmclog_file *log, const struct pmclog_part *part)
{
	if (part->system[0] == '\0')
		return (part->is_annotated ? RECORDER_ANNOTATED :
					     RECORDER_HWPMC);
	return (log_is_of_heap(log) ? RECORDER_PROBE : RECORDER_PERF);
}

unsigned
systems_of(const struct pmclog_part *part)
{
	if (part->system[0] == '\0')
		return (SYSTEM_HWPMC | SYSTEM_FREEBSD);
	return (strcmp(part->system, "FreeBSD") == 0 ? SYSTEM_FREEBSD :
						       SYSTEM_OTHER);
}

struct event_key
event_key_of(const struct pmclog_file *log, uint32_t index,
    const struct pmclog_event *event)
{
	const struct pmclog_part *part = pmclog_file_part(log, index);
	struct event_key key = { .part = index,
		.event = event->index,
		.recorder = recorder_of(log, part),
		.max_depth = part->max_depth };

	snprintf(key.name, sizeof(key.name), "%s", event->name);
	return (key);
}

struct sample_totals
capture_totals(const struct capture *capture, struct event_key key)
{
	uint32_t row = table_find(&capture->keys, &key, sizeof(key));

	return (row == TABLE_NO_ROW ? (struct sample_totals){ 0 } :
				      capture->events[row].totals);
}

uint32_t
capture_row(struct capture *capture, const struct event_key *key)
{
	uint32_t row = table_find(&capture->keys, key, sizeof(*key));
	struct event_counts *events;

	if (row != TABLE_NO_ROW)
		return (row);
	row = capture->keys.row_count;
	if ((events = array_room(capture->events, row, sizeof(*events))) ==
	    NULL)
		return (TABLE_NO_ROW);
	capture->events = events;
	events[row] = (struct event_counts){ .totals = { 0 } };
	return (table_add(&capture->keys, key, sizeof(*key), 0));
}

bool
event_counts_add(struct event_counts *sum, const struct event_counts *more)
{
	sum->totals.all += more->totals.all;
	sum->totals.idle += more->totals.idle;
	sum->totals.selected += more->totals.selected;
	sum->totals.busy += more->totals.busy;
	sum->totals.unmapped += more->totals.unmapped;
	sum->totals.user_stacks += more->totals.user_stacks;
	sum->totals.broken += more->totals.broken;
	return (table_merge(&sum->cpus, &more->cpus, NULL) &&
	    table_merge(&sum->ends, &more->ends, NULL) &&
	    table_merge(&sum->broken, &more->broken, NULL));
}

bool
capture_add(struct capture *sum, const struct capture *more)
{
	sum->systems |= more->systems;
	for (uint32_t i = 0; i < more->keys.row_count; i++) {
		uint32_t row = capture_row(sum, capture_key(more, i));

		if (row == TABLE_NO_ROW ||
		    !event_counts_add(&sum->events[row], &more->events[i]))
			return (false);
	}
	return (true);
}

bool
capture_list_cpus(struct table *cpus, const struct capture *capture)
{
	for (uint32_t i = 0; i < capture->keys.row_count; i++)
		if (!table_merge(cpus, &capture->events[i].cpus, NULL))
			return (false);
	return (true);
}

void
event_counts_release(struct event_counts *counts)
{
	table_release(&counts->cpus);
	table_release(&counts->ends);
	table_release(&counts->broken);
}

void
capture_release(struct capture *capture)
{
	for (uint32_t i = 0; i < capture->keys.row_count; i++)
		event_counts_release(&capture->events[i]);
	free(capture->events);
	table_release(&capture->keys);
	*capture = (struct capture){ .events = NULL };
}
