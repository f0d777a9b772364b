/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives a log what it does not say, from its user or from its archive. */
#include <errno.h>
#include <string.h>

#include "file.h"
#include "supply.h"

int
pmclog_file_name_event(struct pmclog_file *file, uint32_t number,
    const char *name)
{
	int count;

	if (name[0] == '\0' || strlen(name) > PMCLOG_NAME_MAX) {
		errno = EINVAL;
		return (-1);
	}
	if ((count = events_rename(&file->counters.events, number, name)) < 0)
		errno = ENOMEM;
	return (count);
}

int
pmclog_file_find_event_names(struct pmclog_file *file, pmclog_event_finder find,
    void *context)
{
	struct events *events = &file->counters.events;
	char name[PMCLOG_NAME_MAX + 1];
	int found = 0;

	for (size_t i = 0; found >= 0 && i < events->count; i++) {
		const struct pmclog_event *event = events_at(events, i);

		if (event->cpuid[0] != '\0' && !events_is_told(events, i) &&
		    (found = find(context, event->cpuid, event->number, name)) >
			0)
			events_give_name(events, i, name);
	}
	if (events_show_names(events))
		return (found < 0 ? -1 : 0);
	errno = ENOMEM;
	return (-1);
}

size_t
pmclog_file_supply_tsc_freq(struct pmclog_file *file, uint64_t tsc_freq)
{
	size_t count = 0;

	for (size_t i = 0; i < file->part_count; i++) {
		if (file->parts[i].tsc_freq == 0) {
			file->parts[i].tsc_freq = tsc_freq;
			count++;
		}
	}
	return (count);
}

bool
file_supply_from(struct pmclog_file *extract, const struct pmclog_file *whole)
{
	for (size_t i = 0; i < MIN(extract->part_count, whole->part_count); i++)
		extract->parts[i].tsc_freq = whole->parts[i].tsc_freq;
	events_copy_names(&extract->counters.events, &whole->counters.events);
	return (events_show_names(&extract->counters.events));
}

static void
take_event(struct pmclog_file *file, const char *const *line)
{
	const struct pmclog_event *event = pmclog_file_event(file,
	    manifest_number(line, "index"));
	const char *name = manifest_value(line, "name");

	if (event != NULL && name != NULL &&
	    event->number == manifest_number(line, "number"))
		events_give_name(&file->counters.events, event->index, name);
}

static void
take_part(struct pmclog_file *file, const char *const *line)
{
	uint64_t index = manifest_number(line, "index");

	if (index < file->part_count && file->parts[index].tsc_freq == 0)
		file->parts[index].tsc_freq = manifest_number(line, "tsc_freq");
}

bool
file_apply_manifest(struct pmclog_file *file)
{
	const char *const *line;

	for (size_t i = 0; (line = pmclog_file_manifest(file, i)) != NULL;
	     i++) {
		if (strcmp(line[0], "event") == 0)
			take_event(file, line);
		else if (strcmp(line[0], "part") == 0)
			take_part(file, line);
	}
	return (events_show_names(&file->counters.events));
}
