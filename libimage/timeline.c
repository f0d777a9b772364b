/* Builds a timeline from the history of a log, and frees it. */
#include <errno.h>

#include "compat/array.h"

#include "timeline.h"

struct process *
timeline_process(struct timeline_part *part, int32_t pid)
{
	struct process *process;

	if (pid == PMCLOG_KERNEL_PID)
		return (&part->kernel);
	HASH_FIND(hh, part->processes, &pid, sizeof(pid), process);
	if (process != NULL || (process = calloc(1, sizeof(*process))) == NULL)
		return (process);
	process->pid = pid;
	HASH_ADD(hh, part->processes, pid, sizeof(pid), process);
	if (HASH_ADDED(process))
		return (process);
	free(process);
	return (NULL);
}

static bool
maps_freebsd_kernel(const struct pmclog_record *record)
{
	return (record->type == PMCLOG_TYPE_MAP_IN &&
	    record->pid == PMCLOG_KERNEL_PID &&
	    (strcmp(record->text, "kernel") == 0 ||
		strncmp(record->text, "/boot/", strlen("/boot/")) == 0));
}

/* Returns 0 or an errno value. */
static int
build(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	struct arena scratch = { .in_place = true };
	const struct pmclog_record *record;
	bool ok = true;

	pmclog_reader_history(reader);
	while ((record = pmclog_reader_next(reader)) != NULL)
		if (maps_freebsd_kernel(record))
			timeline->parts[record->part]
			    .placer.maps_freebsd_kernel = true;

	timeline->arena.in_place = true; /* no space is shared yet */
	pmclog_reader_history(reader);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		ok = backdate(timeline, &scratch, record) && !scratch.failed &&
		    !timeline->arena.failed;
	arena_release(&scratch);

	timeline->arena.in_place = false;
	pmclog_reader_history(reader);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		ok = replay(timeline, record) && !timeline->arena.failed;
	if (ok)
		return (0);
	return (arena_is_full(&scratch) || arena_is_full(&timeline->arena) ?
		EOVERFLOW :
		ENOMEM);
}

static bool
add_parts(struct pmcimage_timeline *timeline, struct pmcimage_set *set,
    const struct pmclog_file *log)
{
	size_t count = pmclog_file_parts(log);

	timeline->parts = array_new(count, sizeof(*timeline->parts));
	if (timeline->parts == NULL)
		return (false);
	timeline->part_count = count;
	for (size_t i = 0; i < count; i++)
		timeline->parts[i].placer = (struct placer){ .set = set,
			.part = pmclog_file_part(log, i) };
	return (true);
}

struct pmcimage_timeline *
pmcimage_timeline_new(struct pmcimage_set *set, const struct pmclog_file *log)
{
	struct pmcimage_timeline *timeline = calloc(1, sizeof(*timeline));
	struct pmclog_reader *reader = pmclog_reader_new(log);
	int error = ENOMEM;

	if (timeline != NULL && reader != NULL && add_parts(timeline, set, log))
		error = build(timeline, reader);
	pmclog_reader_free(reader);
	if (error == 0)
		return (timeline);
	pmcimage_timeline_free(timeline);
	errno = error;
	return (NULL);
}

static void
free_process(struct process *process)
{
	free(process->versions);
	free(process);
}

void
pmcimage_timeline_free(struct pmcimage_timeline *timeline)
{
	if (timeline == NULL)
		return;
	for (size_t i = 0; i < timeline->part_count; i++) {
		free(timeline->parts[i].kernel.versions);
		HASH_RELEASE(timeline->parts[i].processes, free_process);
	}
	arena_release(&timeline->arena);
	free(timeline->parts);
	free(timeline);
}
