/* Makes a selection's tests. */
#include <fnmatch.h>
#include <string.h>

#include "compat/array.h"

#include "selection.h"

bool
selection_splits_events(const struct selection *s)
{
	return (s->pids.count + s->tids.count + s->cpus.count > 0 ||
	    s->processes != NULL || s->threads != NULL || s->kernel_only ||
	    s->user_only || s->windows != NULL);
}

static bool
allows(const struct ranges *ranges, uint32_t number)
{
	return (ranges->count == 0 || ranges_have(ranges, number));
}

static bool
passes_process(const struct selection *s, const struct pmclog_record *record)
{
	return (allows(&s->pids, record->pid) &&
	    (s->processes == NULL ||
		s->processes[name_of_process(&s->names, record)]));
}

static bool
passes_thread(const struct selection *s, const struct pmclog_record *record)
{
	return (allows(&s->tids, record->tid) &&
	    (s->threads == NULL ||
		s->threads[name_of_thread(&s->names, record)]));
}

static bool
passes_event(const struct selection *s, const struct pmclog_record *record)
{
	return (s->events == NULL ||
	    (record->counter != NULL &&
		s->events[record->counter->event->index]));
}

static bool
passes_place(const struct selection *s, const struct pmclog_record *record)
{
	bool is_user = (record->flags & PMCLOG_SAMPLE_USER) != 0;

	if (!pmclog_is_sample(record))
		return (s->cpus.count == 0 && !s->kernel_only && !s->user_only);
	return (allows(&s->cpus, record->cpu) &&
	    !(is_user ? s->kernel_only : s->user_only));
}

static bool
passes_time(const struct selection *s, const struct pmclog_record *record)
{
	return (s->windows == NULL ||
	    (record->time >= s->windows[record->part].from &&
		record->time < s->windows[record->part].to));
}

bool
selection_takes(const struct selection *s, const struct pmclog_record *record)
{
	bool passes = passes_event(s, record) && passes_place(s, record) &&
	    passes_time(s, record) && passes_process(s, record) &&
	    passes_thread(s, record);

	return (passes != s->inverted);
}

bool
selection_asks_for_process(const struct selection *s,
    const struct pmclog_record *record)
{
	return ((s->pids.count > 0 || s->processes != NULL) && !s->inverted &&
	    passes_process(s, record));
}

/* A name that the kernel has cut matches the whole one too. */
static bool
matches(const char *pattern, const char *name)
{
	return (strncmp(pattern, name, NAME_LENGTH_MAX) == 0 ||
	    fnmatch(pattern, name, 0) == 0);
}

bool *
selection_match_names(struct selection *s, const struct pmclog_file *log,
    const char *const *patterns, size_t count)
{
	bool *matched;

	if (s->names.log == NULL && !names_build(&s->names, log))
		return (NULL);
	matched = array_new(s->names.texts.row_count, sizeof(*matched));
	for (uint32_t name = NO_NAME + 1;
	     matched != NULL && name < s->names.texts.row_count; name++)
		for (size_t i = 0; i < count && !matched[name]; i++)
			matched[name] = matches(patterns[i],
			    name_text(&s->names, name));
	return (matched);
}

void
selection_release(struct selection *s)
{
	names_release(&s->names);
	free(s->events);
	free(s->processes);
	free(s->threads);
	free(s->windows);
}
