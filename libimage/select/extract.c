/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * All records of a needed process are kept, and those of its ancestors, whose
 * mappings and name it may have. Keeping only the earlier ones would not do: in
 * a process older than the log, a first mapping holds from the beginning.
 */
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/threads/parallel_count.h"
#include "libpmclog/wire/note.h"

#include "extract.h"
#include "units.h"

enum kind {
	NEED_EVENT, /* only to count its samples */
	NEED_COUNTER,
	NEED_PROCESS,
	NEED_THREAD
};

struct need {
	uint32_t kind, part, id;
};

struct fork {
	struct need child;
	uint32_t parent;
};

struct forks {
	struct fork *all;
	size_t count;
};

static bool
need(struct table *needs, struct need key, uint64_t count)
{
	return (table_add(needs, &key, sizeof(key), count) != TABLE_NO_ROW);
}

static bool
is_needed(const struct extract *extract, struct need key)
{
	return (table_find(&extract->needs, &key, sizeof(key)) != TABLE_NO_ROW);
}

static struct need
process_of(const struct pmclog_record *record, int32_t pid)
{
	return ((struct need){ .kind = NEED_PROCESS,
	    .part = record->part,
	    .id = pid });
}

static struct need
thread_of(const struct pmclog_record *record)
{
	return ((struct need){ .kind = NEED_THREAD,
	    .part = record->part,
	    .id = record->tid });
}

static struct need
counter_of(const struct pmclog_record *record)
{
	return ((struct need){ .kind = NEED_COUNTER,
	    .part = record->part,
	    .id = record->pmcid });
}

static bool
is_measurement(const struct pmclog_record *record)
{
	return (pmclog_is_sample(record) ||
	    record->type == PMCLOG_TYPE_PROCCSW ||
	    record->type == PMCLOG_TYPE_PROCEXIT);
}

static bool
note_measurement(struct table *needs, const struct pmclog_record *record)
{
	if (pmclog_is_sample(record) &&
	    !need(needs,
		(struct need){ .kind = NEED_EVENT,
		    .part = 0,
		    .id = record->counter->event->index },
		1))
		return (false);
	return (need(needs, counter_of(record), 0) &&
	    need(needs, process_of(record, record->pid), 0) &&
	    need(needs, thread_of(record), 0));
}

static bool
note_record(struct table *needs, const struct pmclog_record *record,
    const void *context, void *scratch)
{
	(void)scratch;
	return (!is_measurement(record) ||
	    !selection_includes(context, record) ||
	    note_measurement(needs, record));
}

static bool
add_fork(struct forks *forks, const struct pmclog_record *record)
{
	struct fork fork = { .child = process_of(record, record->child),
		.parent = record->pid };

	return (ARRAY_ADD(forks->all, forks->count, &fork));
}

/* A process that was asked for is shown even if it has no samples. */
static bool
note_history(struct extract *extract, const struct pmclog_record *record,
    struct forks *forks)
{
	struct pmclog_record subject = *record;

	if (record->type == PMCLOG_TYPE_PROCFORK) {
		subject.pid = record->child;
		if (!add_fork(forks, record))
			return (false);
	}
	if (record->type == PMCLOG_TYPE_THR_EXIT ||
	    !selection_asks_for_process(extract->selection, &subject))
		return (true);
	return (need(&extract->needs, process_of(record, subject.pid), 0) &&
	    (record->type != PMCLOG_TYPE_THR_CREATE ||
		need(&extract->needs, thread_of(record), 0)));
}

static int
by_child(const void *left, const void *right)
{
	const struct need *a = left, *b = right;

	if (a->part != b->part)
		return (COMPARE(a->part, b->part));
	return (COMPARE(a->id, b->id));
}

/* Parents join the end of the table, and so get their turn too. */
static bool
need_ancestors(struct table *needs, struct forks forks)
{
	if (forks.count == 0)
		return (true);
	qsort(forks.all, forks.count, sizeof(*forks.all), by_child);
	for (uint32_t row = 0; row < needs->row_count; row++) {
		struct need key = *(const struct need *)table_key(needs, row);
		const struct fork *fork = bsearch(&key, forks.all, forks.count,
		    sizeof(*fork), by_child);

		if (key.kind != NEED_PROCESS || fork == NULL)
			continue;
		while (fork > forks.all && by_child(fork - 1, &key) == 0)
			fork--;
		for (; fork < forks.all + forks.count &&
		     by_child(fork, &key) == 0;
		     fork++)
			if (!need(needs,
				(struct need){ .kind = NEED_PROCESS,
				    .part = key.part,
				    .id = fork->parent },
				0))
				return (false);
	}
	return (true);
}

static bool
follow_history(struct extract *extract, const struct pmclog_file *log)
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	const struct pmclog_record *record;
	struct forks forks = { 0 };
	bool ok = reader != NULL;

	if (ok)
		pmclog_reader_history(reader);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		ok = note_history(extract, record, &forks);
	ok = ok && need_ancestors(&extract->needs, forks);
	pmclog_reader_free(reader);
	free(forks.all);
	return (ok);
}

static uint64_t
samples_of(const struct extract *extract, const struct pmclog_event *event)
{
	struct need key = { .kind = NEED_EVENT, .part = 0, .id = event->index };

	if (extract->is_whole)
		return (event->samples);
	return (table_count(&extract->needs, &key, sizeof(key)));
}

struct pmclog_error
extract_find(struct extract *extract, const struct pmclog_file *log,
    const struct selection *selection, unsigned jobs)
{
	const struct count_task task = { .count = note_record,
		.context = selection,
		.things = "distinct processes and threads" };
	struct pmclog_error error = no_error();
	size_t count = pmclog_file_events(log);

	*extract = (struct extract){ .selection = selection,
		.is_whole = selection_includes_all(selection),
		.samples = array_new(count, sizeof(uint64_t)) };
	if (!extract->is_whole)
		error = parallel_count(&extract->needs, log, &task, jobs);
	if (is_error(error))
		return (error);
	if (extract->samples == NULL ||
	    (!extract->is_whole && !follow_history(extract, log)))
		return (memory_error());
	for (size_t i = 0; i < count; i++)
		extract->samples[i] = samples_of(extract,
		    pmclog_file_event(log, i));
	return (error);
}

static bool
has_process(const struct extract *extract, const struct pmclog_record *record,
    int32_t pid)
{
	return (pid == PMCLOG_KERNEL_PID ||
	    is_needed(extract, process_of(record, pid)));
}

static bool
has_other(const struct extract *extract, const struct pmclog_record *record)
{
	struct pmclog_note note = note_of(record);

	return (!note_has_pid(&note) || has_process(extract, record, note.pid));
}

/* Without its counter, a log with no leak would no longer say so. */
static bool
says_none(const struct selection *selection, const struct pmclog_event *event)
{
	return (event_may_be_empty(event) &&
	    (selection->events == NULL ||
		selection->events[event->index] != selection->inverted));
}

bool
extract_has(const struct extract *extract, const struct pmclog_record *record)
{
	if (extract->is_whole)
		return (true);
	if (pmclog_is_sample(record))
		return (selection_includes(extract->selection, record));
	if (extract->keeps_all_else)
		return (true);
	switch (record->type) {
	case PMCLOG_TYPE_PROCCSW:
		return (selection_includes(extract->selection, record));
	case PMCLOG_TYPE_PMCALLOCATE:
	case PMCLOG_TYPE_PMCALLOCATEDYN:
		return (is_needed(extract, counter_of(record)) ||
		    says_none(extract->selection, record->counter->event));
	case PMCLOG_TYPE_THR_CREATE:
	case PMCLOG_TYPE_THR_EXIT:
		return (is_needed(extract, thread_of(record)));
	case PMCLOG_TYPE_PROCFORK:
		return (is_needed(extract, process_of(record, record->child)));
	case PMCLOG_TYPE_PMCATTACH:
	case PMCLOG_TYPE_PMCDETACH:
	case PMCLOG_TYPE_PROC_CREATE:
	case PMCLOG_TYPE_PROCEXEC:
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
	case PMCLOG_TYPE_MAP_IN:
	case PMCLOG_TYPE_MAP_OUT:
		return (has_process(extract, record, record->pid));
	default:
		return (has_other(extract, record));
	}
}

void
extract_release(struct extract *extract)
{
	free(extract->samples);
	table_release(&extract->needs);
}
