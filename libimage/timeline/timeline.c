/* SPDX-License-Identifier: BSD-2-Clause */
/* Builds a timeline from a log, and frees it. */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "timeline.h"

/* Marks a range with a mapping of no image. */
static void
mark_used(struct arena *scratch, struct process *process, uint64_t start,
    uint64_t end)
{
	process->used = space_map(scratch, process->used,
	    (struct mapping){ .start = start, .end = end });
}

/* Of an image that was not found, only the first byte is certain. */
static bool
is_first_use(const struct process *process, const struct placement *placement)
{
	struct mapping mapping;

	if (!image_is_found(placement->image))
		return (space_find(process->used, placement->start) == NULL);
	for (size_t i = 0; placement_mapping(placement, i, &mapping); i++)
		if (space_overlap(process->used, mapping.start, mapping.end))
			return (false);
	return (true);
}

static bool
backdate_map_in(struct arena *arena, struct arena *scratch,
    struct process *process, struct placement placement)
{
	if (placement.image == NULL)
		return (false);
	if (is_first_use(process, &placement))
		process->first = placement_apply(arena, process->first,
		    &placement);
	if (image_is_found(placement.image))
		process->used = placement_apply(scratch, process->used,
		    &placement);
	else
		mark_used(scratch, process, placement.start,
		    placement.start + 1);
	return (true);
}

/*
 * The first pass over the history finds what was mapped when the log began. The
 * kernel logs that only after it has started to sample, so in the kernel and in
 * an older process, the first mapping of an address holds from the beginning.
 * `scratch` is for what only this pass needs.
 */
static bool
backdate(struct pmcimage_timeline *timeline, struct arena *scratch,
    const struct pmclog_record *record)
{
	struct timeline_part *part = &timeline->parts[record->part];
	struct process *process;

	/* pmclog-record logs all that is there before it samples. */
	if (part->context.part->system[0] != '\0')
		return (true);
	process = timeline_process(part,
	    record->type == PMCLOG_TYPE_PROCFORK ? record->child : record->pid);
	if (process == NULL || process->replaced)
		return (process != NULL);
	switch (record->type) {
	case PMCLOG_TYPE_MAP_IN:
		return (backdate_map_in(&timeline->arena, scratch, process,
		    place_map_in(&part->context, record, process->used)));
	case PMCLOG_TYPE_MAP_OUT:
		mark_used(scratch, process, record->start, record->end);
		break;
	case PMCLOG_TYPE_PROCFORK:
	case PMCLOG_TYPE_PROCEXEC:
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		process->replaced = true;
		break;
	default:
		break;
	}
	return (true);
}

struct process *
timeline_process(struct timeline_part *part, int32_t pid)
{
	if (pid == PMCLOG_KERNEL_PID)
		return (&part->kernel);
	return (process_in(&part->processes, pid));
}

/* From ABI 10 on, an arm64 kernel logs its own callers at their calls. */
static struct chain_conventions
conventions_of(const struct bias_context *context)
{
	const struct pmclog_format *format = &context->part->format;
	bool is_hwpmc = context->part->system[0] == '\0';
	bool logs_calls = is_hwpmc && format->abi >= 10 &&
	    context->machine == MACHINE_ARM && format->word_size == 8;

	return ((struct chain_conventions){ .is_hwpmc = is_hwpmc,
	    .machine = context->machine,
	    .word_size = format->word_size,
	    .caller_offset = logs_calls ? 4 : 0,
	    .sigtramp = set_marker(context->set, MARKER_SIGTRAMP),
	    .execve = set_marker(context->set, MARKER_EXECVE),
	    .cut = set_marker(context->set, MARKER_CUT) });
}

static bool
learn(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	const struct pmclog_record *record;

	pmclog_reader_history(reader);
	while ((record = pmclog_reader_next(reader)) != NULL)
		if (!context_learn(&timeline->parts[record->part].context,
			record))
			return (false);
	for (size_t i = 0; i < timeline->part_count; i++)
		timeline->parts[i].conventions =
		    conventions_of(&timeline->parts[i].context);
	return (true);
}

/* With scratch it is the first pass, and without it the second. */
static bool
pass(struct pmcimage_timeline *timeline, struct pmclog_reader *reader,
    struct arena *scratch)
{
	const struct pmclog_record *record;
	bool ok = true;

	timeline->arena.in_place = scratch != NULL; /* none is shared yet */
	timeline->runs_met = 0;
	for (size_t i = 0; i < timeline->part_count; i++)
		context_rewind(&timeline->parts[i].context);
	pmclog_reader_history(reader);
	while (ok && (record = pmclog_reader_next(reader)) != NULL) {
		context_follow(&timeline->parts[record->part].context, record);
		ok = scratch != NULL ? backdate(timeline, scratch, record) &&
			!scratch->out_of_memory :
				       replay(timeline, record);
		ok = ok && !timeline->arena.out_of_memory;
	}
	return (ok);
}

static void
forget_spaces(struct pmcimage_timeline *timeline)
{
	for (size_t i = 0; i < timeline->part_count; i++) {
		struct timeline_part *part = &timeline->parts[i];

		free(part->kernel.versions);
		part->kernel = (struct process){ 0 };
		processes_release(&part->processes);
		processes_release(&part->jits);
	}
	arena_release(&timeline->arena);
	timeline->arena = (struct arena){ 0 };
}

/* This and the next return 0 or an errno value. */
static int
make_spaces(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	struct arena scratch = { .in_place = true };
	bool ok, is_full;

	forget_spaces(timeline);
	ok = pass(timeline, reader, &scratch);
	is_full = arena_is_full(&scratch);
	arena_release(&scratch);
	if (ok && pass(timeline, reader, NULL))
		return (0);
	return (is_full ? EOVERFLOW : ENOMEM);
}

/* A fault in reading the samples is left for their own pass to report. */
static int
pass_samples(struct pmcimage_timeline *timeline, const struct pmclog_file *log,
    bool (*step)(struct pmcimage_timeline *, struct pmclog_reader *))
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	bool ok = reader != NULL && step(timeline, reader);

	pmclog_reader_free(reader);
	return (ok ? 0 : ENOMEM);
}

static bool
may_have_jit_files(const struct pmcimage_timeline *timeline,
    const struct pmcimage_set *set)
{
	for (size_t i = 0; i < timeline->part_count; i++)
		if (timeline->parts[i].context.notes_jit_files)
			return (true);
	return (set_search(set)->jit_dirs.count > 0 ||
	    timeline->catalog.has_jit);
}

static void
forget_runs(struct pmcimage_timeline *timeline)
{
	for (size_t i = 0; i < timeline->run_count; i++)
		free(timeline->runs[i].clues);
	free(timeline->runs);
	free(timeline->inferred);
	timeline->runs = NULL;
	timeline->inferred = NULL;
	timeline->run_count = timeline->inferred_count = 0;
	timeline->has_moved_runs = false;
}

static int
place_images(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	int error;

	forget_runs(timeline);
	error = make_spaces(timeline, reader);
	if (error == 0 && timeline->run_count > 0)
		error = pass_samples(timeline, timeline->log, place_runs);
	if (error == 0 && timeline->has_moved_runs)
		error = make_spaces(timeline, reader);
	return (error);
}

/* The next file for a refused one may be laid out otherwise. */
static int
build(struct pmcimage_timeline *timeline, const struct pmcimage_set *set,
    const struct pmclog_file *log, struct pmclog_reader *reader)
{
	int error = learn(timeline, reader) ? 0 : ENOMEM;

	do {
		if (error == 0 && (error = place_images(timeline, reader)) == 0)
			error = check_images(timeline) ? 0 : ENOMEM;
	} while (error == 0 && timeline->has_refused);
	if (error == 0 && may_have_jit_files(timeline, set))
		error = pass_samples(timeline, log, add_jit_spaces);
	return (error != 0 && arena_is_full(&timeline->arena) ? EOVERFLOW :
								error);
}

static bool
add_parts(struct pmcimage_timeline *timeline, struct pmcimage_set *set,
    const struct pmclog_file *log)
{
	size_t count = pmclog_file_parts(log);
	struct catalog *catalog = NULL;

	timeline->log = log;
	if (pmclog_file_manifest(log, 0) != NULL &&
	    !catalog_read(catalog = &timeline->catalog, log,
		pmclog_file_bytes(log).fd))
		return (false);
	timeline->parts = array_new(count, sizeof(*timeline->parts));
	if (timeline->parts == NULL)
		return (false);
	timeline->part_count = count;
	for (size_t i = 0; i < count; i++)
		if (!context_init(&timeline->parts[i].context, set, catalog,
			pmclog_file_part(log, i)))
			return (false);
	return (true);
}

struct pmcimage_timeline *
timeline_new(struct pmcimage_set *set, const struct pmclog_file *log,
    unsigned jobs)
{
	struct pmcimage_timeline *timeline = calloc(1, sizeof(*timeline));
	struct pmclog_reader *reader = pmclog_reader_new(log);
	int error = ENOMEM;

	if (timeline != NULL && reader != NULL &&
	    add_parts(timeline, set, log)) {
		timeline->jobs = jobs;
		error = build(timeline, set, log, reader);
	}
	pmclog_reader_free(reader);
	if (error == 0)
		return (timeline);
	pmcimage_timeline_free(timeline);
	errno = error;
	return (NULL);
}

struct pmcimage_timeline *
pmcimage_timeline_new(struct pmcimage_set *set, const struct pmclog_file *log)
{
	return (timeline_new(set, log, 1));
}

void
pmcimage_timeline_free(struct pmcimage_timeline *timeline)
{
	if (timeline == NULL)
		return;
	forget_spaces(timeline);
	for (size_t i = 0; i < timeline->part_count; i++)
		context_release(&timeline->parts[i].context);
	forget_runs(timeline);
	catalog_release(&timeline->catalog);
	free(timeline->parts);
	free(timeline);
}
