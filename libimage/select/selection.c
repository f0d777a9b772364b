/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a selection's tests. */
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/wire/note.h"

#include "selection.h"

static uint64_t
stamp_after(const struct pmclog_part *part, long double ticks)
{
	if (ticks + 0.5L >= (long double)(UINT64_MAX - part->start_time))
		return (UINT64_MAX);
	return (part->start_time + (uint64_t)(ticks + 0.5L));
}

/* Samples that are stamped before the start belong to its first moment. */
struct window
window_of(const struct pmclog_part *part, long double from, long double to)
{
	return ((struct window){ .from = from > 0 ? stamp_after(part, from) : 0,
	    .to = stamp_after(part, to) });
}

bool
selection_splits_events(const struct selection *s)
{
	return (s->pids.count + s->tids.count + s->cpus.count > 0 ||
	    s->processes != NULL || s->threads != NULL || s->jails != NULL ||
	    s->kernel_only || s->user_only || s->windows != NULL);
}

static bool
allows(const struct ranges *ranges, uint32_t number)
{
	return (ranges->count == 0 || ranges_have(ranges, number));
}

static bool
passes_name(const struct selection *s, const struct pmclog_record *record)
{
	struct process_names names;

	if (s->processes == NULL)
		return (true);
	names = names_of_process(&s->names, record);
	if (s->processes[names.name] || s->links == NULL || !names.is_of_file)
		return (s->processes[names.name]);
	return (s->processes[names.alias] || s->links[names.name]);
}

static bool
passes_event(const struct selection *s, const struct pmclog_record *record)
{
	return (s->events == NULL ||
	    (record->counter != NULL &&
		s->events[record->counter->event->index]));
}

static enum reason
first_failure(const struct selection *s, const struct pmclog_record *record)
{
	bool is_user = (record->flags & PMCLOG_SAMPLE_USER) != 0;
	bool is_sample = pmclog_is_sample(record);

	if (!passes_event(s, record))
		return (REASON_EVENT);
	if (!allows(&s->pids, record->pid))
		return (REASON_PID);
	if (!allows(&s->tids, record->tid))
		return (REASON_TID);
	if (is_sample ? !allows(&s->cpus, record->cpu) : s->cpus.count > 0)
		return (REASON_CPU);
	if (!passes_name(s, record))
		return (REASON_PROCESS);
	if (s->threads != NULL &&
	    !s->threads[name_of_thread(&s->names, record)])
		return (REASON_THREAD);
	if (s->jails != NULL && !s->jails[jail_of_process(&s->names, record)])
		return (REASON_JAIL);
	if (s->kernel_only && (!is_sample || is_user))
		return (REASON_NOT_KERNEL);
	if (s->user_only && (!is_sample || !is_user))
		return (REASON_NOT_USER);
	if (s->windows == NULL)
		return (REASON_NONE);
	if (record->time < s->windows[record->part].from)
		return (REASON_EARLY);
	return (record->time < s->windows[record->part].to ? REASON_NONE :
							     REASON_LATE);
}

enum reason
selection_reason(const struct selection *s, const struct pmclog_record *record)
{
	enum reason reason = first_failure(s, record);

	if (!s->inverted)
		return (reason);
	return (reason == REASON_NONE ? REASON_INVERTED : REASON_NONE);
}

bool
selection_asks_for_process(const struct selection *s,
    const struct pmclog_record *record)
{
	return ((s->pids.count > 0 || s->processes != NULL) && !s->inverted &&
	    allows(&s->pids, record->pid) && passes_name(s, record));
}

/* A name that the kernel has cut matches the whole one too. */
static bool
matches(const char *pattern, const char *name)
{
	return (strncmp(pattern, name, NAME_LENGTH_MAX) == 0 ||
	    fnmatch(pattern, name, 0) == 0);
}

bool
selection_read_names(struct selection *s, const struct pmclog_file *log)
{
	return (s->names.log != NULL || task_names_build(&s->names, log));
}

static bool *
match_names(struct selection *s, const struct pmclog_file *log,
    const char *const *patterns, size_t count)
{
	bool *matched;

	if (!selection_read_names(s, log))
		return (NULL);
	matched = array_new(s->names.texts.row_count, sizeof(*matched));
	for (uint32_t name = NO_NAME + 1;
	     matched != NULL && name < s->names.texts.row_count; name++)
		for (size_t i = 0; i < count && !matched[name]; i++)
			matched[name] = matches(patterns[i],
			    name_text(&s->names, name));
	return (matched);
}

/* No wildcard matches the host, so that * stands for all jails. */
static bool
matches_jail(const char *pattern, const char *jail)
{
	if (strcmp(pattern, NOTE_NO_JAIL) == 0 ||
	    strcmp(pattern, HOST_JAIL) == 0)
		return (strcmp(jail, HOST_JAIL) == 0);
	return (strcmp(jail, HOST_JAIL) != 0 &&
	    (strncmp(pattern, jail, JAIL_LENGTH_MAX) == 0 ||
		fnmatch(pattern, jail, 0) == 0));
}

bool
selection_match_jails(struct selection *s, const struct pmclog_file *log,
    const char *const *patterns, size_t count)
{
	if (count == 0)
		return (true);
	if (!selection_read_names(s, log) ||
	    (s->jails = array_new(s->names.jails.row_count, sizeof(bool))) ==
		NULL)
		return (false);
	for (uint32_t jail = NO_NAME + 1; jail < s->names.jails.row_count;
	     jail++)
		for (size_t i = 0; i < count; i++)
			s->jails[jail] |= matches_jail(patterns[i],
			    jail_text(&s->names, jail));
	return (true);
}

/*
 * Sets `*found` if the program at `path` has a hard link called `name` in its
 * own directory. Returns false if out of memory.
 */
static bool
find_link(struct pmcimage_set *images, const char *path, const char *name,
    bool *found)
{
	char other[PATH_MAX + 1];

	snprintf(other, sizeof(other), "%.*s%s", (int)(path_name(path) - path),
	    path, name);
	if (*found || strchr(name, '/') != NULL)
		return (true);
	*found = pmcimage_set_are_links(images, path, other);
	return (*found || errno != ENOMEM);
}

static bool
match_links(struct selection *s, struct pmcimage_set *images,
    const char *const *patterns, size_t count)
{
	struct pmclog_reader *reader = pmclog_reader_new(s->names.log);
	const struct pmclog_record *record;
	struct table paths = { 0 };
	bool ok;

	s->links = array_new(s->names.texts.row_count, sizeof(*s->links));
	if ((ok = reader != NULL && s->links != NULL))
		pmclog_reader_history(reader);
	while (ok && images != NULL &&
	    (record = pmclog_reader_next(reader)) != NULL) {
		uint32_t name = task_names_find(&s->names,
		    path_name(record->text));
		uint32_t row, known = paths.row_count;

		if ((record->type != PMCLOG_TYPE_PROCEXEC &&
			record->type != PMCLOG_TYPE_PMCATTACH) ||
		    name == TABLE_NO_ROW)
			continue;
		row = strtab_add(&paths, record->text);
		ok = row != TABLE_NO_ROW;
		for (size_t i = 0; ok && row == known && i < count; i++)
			ok = find_link(images, record->text, patterns[i],
			    &s->links[name]);
	}
	table_release(&paths);
	pmclog_reader_free(reader);
	return (ok);
}

bool
selection_match_processes(struct selection *s, const struct pmclog_file *log,
    struct pmcimage_set *images, const char *const *patterns, size_t count)
{
	return (count == 0 ||
	    ((s->processes = match_names(s, log, patterns, count)) != NULL &&
		match_links(s, images, patterns, count)));
}

bool
selection_match_threads(struct selection *s, const struct pmclog_file *log,
    const char *const *patterns, size_t count)
{
	return (count == 0 ||
	    (s->threads = match_names(s, log, patterns, count)) != NULL);
}

void
selection_release(struct selection *s)
{
	task_names_release(&s->names);
	free(s->events);
	free(s->processes);
	free(s->threads);
	free(s->jails);
	free(s->links);
	free(s->windows);
}

uint64_t
samples_of_series(const struct pmclog_file *log, const uint32_t *series)
{
	const struct pmclog_event *event;
	uint64_t samples = 0;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++)
		if (series == NULL || series[i] != NO_SERIES)
			samples += event->samples;
	return (samples);
}
