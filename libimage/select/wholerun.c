/*
 * pmcstat and pmclog-record attach their counters to a child, which then starts
 * the command. A process that was already running is attached and has no exec.
 */
#include "libimage/profile/capture.h"
#include "libimage/profile/labels.h"
#include "wholerun.h"

/* A run is not whole if more than one in so many of its samples were dropped.
 */
#define DROPPED_PART 100

/* What a process has done. These are the bits of a row's count. */
enum {
	WAS_ATTACHED = 1,
	WAS_NAMED = 2, /* before any exec, so it was running */
	WAS_FORKED = 4,
	DID_EXEC = 8,
	DID_EXIT = 16
};

struct history {
	struct table processes; /* pid -> what it has done */
	bool logs_exits;
};

static bool
follow(struct history *history, const struct pmclog_record *record)
{
	int32_t pid = record->pid;
	uint64_t *done, bit;
	uint32_t row;

	switch (record->type) {
	case PMCLOG_TYPE_PMCATTACH:
		bit = WAS_ATTACHED;
		break;
	case PMCLOG_TYPE_PROC_CREATE:
		bit = WAS_NAMED;
		break;
	case PMCLOG_TYPE_PROCFORK:
		bit = WAS_FORKED;
		pid = record->child;
		break;
	case PMCLOG_TYPE_PROCEXEC:
		bit = DID_EXEC;
		break;
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		bit = DID_EXIT;
		break;
	default:
		return (true);
	}
	if ((row = table_add(&history->processes, &pid, sizeof(pid), 0)) ==
	    TABLE_NO_ROW)
		return (false);
	done = &history->processes.rows[row].count;
	if (bit != WAS_NAMED || (*done & DID_EXEC) == 0)
		*done |= bit;
	return (true);
}

/* Only the processes count that no other of the log has forked. */
static bool
is_whole(const struct history *history)
{
	bool has_command = false;

	for (uint32_t i = 0; i < history->processes.row_count; i++) {
		uint64_t done = history->processes.rows[i].count;

		if ((done & WAS_FORKED) != 0 ||
		    (done & (WAS_ATTACHED | DID_EXEC)) == 0)
			continue;
		if ((done & DID_EXEC) == 0 ||
		    (history->logs_exits &&
			(done & (WAS_NAMED | DID_EXIT)) != DID_EXIT))
			return (false);
		has_command = true;
	}
	return (has_command);
}

static int
histories_are_whole(const struct pmclog_file *log, struct pmclog_reader *reader)
{
	const struct pmclog_record *record;
	int result = 1;

	pmclog_reader_history(reader);
	record = pmclog_reader_next(reader);
	for (size_t i = 0; result > 0 && i < pmclog_file_parts(log); i++) {
		struct history history = {
			.logs_exits =
			    is_from_pmclog_record(pmclog_file_part(log, i))
		};
		bool ok = true;

		for (; ok && record != NULL && record->part == i;
		     record = pmclog_reader_next(reader))
			ok = follow(&history, record);
		result = ok ? is_whole(&history) : -1;
		table_release(&history.processes);
	}
	return (result);
}

static bool
samples_only_processes(const struct pmclog_file *log, const uint32_t *series)
{
	const struct pmclog_counter *counter;

	for (size_t i = 0; (counter = pmclog_file_counter(log, i)) != NULL; i++)
		if (series[counter->event->index] != NO_SERIES &&
		    counter->mode == PMCLOG_MODE_SYSTEM_SAMPLING)
			return (false);
	return (true);
}

static bool
has_lost_samples(const struct pmclog_file *log, uint64_t samples)
{
	const struct pmclog_part *part;
	uint64_t dropped = 0;

	for (size_t i = 0; (part = pmclog_file_part(log, i)) != NULL; i++) {
		if (!part->is_closed || part->overwritten > 0 ||
		    part->uncounted_drops > 0)
			return (true);
		dropped += part->dropped;
	}
	return (dropped > samples / DROPPED_PART);
}

int
holds_whole_runs(const struct pmclog_file *log, const uint32_t *series,
    uint64_t samples)
{
	struct pmclog_reader *reader;
	int result;

	if (!samples_only_processes(log, series) ||
	    has_lost_samples(log, samples))
		return (0);
	if ((reader = pmclog_reader_new(log)) == NULL)
		return (-1);
	result = histories_are_whole(log, reader);
	pmclog_reader_free(reader);
	return (result);
}
