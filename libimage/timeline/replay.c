/* SPDX-License-Identifier: BSD-2-Clause */
/* Applies the history to each process's space, and keeps every version. */
#include "libpmclog/support/array.h"

#include "timeline.h"

/*
 * A map outlives its process, since samples can follow an exit. But whatever
 * acts under that pid afterwards is a new process, whose fork was not logged.
 */
static const struct pmcimage_space *
living_space(const struct process *process)
{
	return (process->exited ? NULL : process_last_space(process));
}

static uint32_t
living_run(const struct process *process)
{
	return (process->exited ? NO_RUN : process->run);
}

/* A change that shows the process to be alive. */
static bool
live_in(struct process *process, const struct pmclog_record *record,
    const struct pmcimage_space *space, uint32_t run)
{
	if (process == NULL)
		return (false);
	process->exited = false;
	process->run = run;
	return (process_change(process, pmclog_moment_of(record), space,
	    record->type == PMCLOG_TYPE_PROCEXEC));
}

static bool
add_run(struct pmcimage_timeline *timeline, struct pie_run run)
{
	return (ARRAY_ADD(timeline->runs, timeline->run_count, &run));
}

/* If the history is replayed again, its runs are there already. */
static bool
replay_exec(struct pmcimage_timeline *timeline, struct process *process,
    const struct pmclog_record *record)
{
	size_t next = timeline->runs_met;
	bool is_known = next < timeline->run_count &&
	    timeline->runs[next].offset == record->offset;
	struct exec_placement placed =
	    place_exec(&timeline->parts[record->part].context, record,
		is_known ? timeline->runs[next].bias : 0);
	const struct pmcimage_space *space = NULL;

	for (size_t i = 0; i < placed.count; i++)
		space = placement_apply(&timeline->arena, space,
		    &placed.all[i]);
	if (placed.unlogged == NULL)
		return (live_in(process, record, space, NO_RUN));
	return ((is_known ||
		    add_run(timeline,
			(struct pie_run){ .offset = record->offset,
			    .image = placed.unlogged,
			    .abi = record->format.abi })) &&
	    live_in(process, record, space, ++timeline->runs_met));
}

static bool
replay_note(struct pmcimage_timeline *timeline,
    const struct pmclog_record *record)
{
	struct timeline_part *part = &timeline->parts[record->part];
	struct pmclog_note note = note_of(record);
	struct process *process;
	struct mapping mapping;

	if (note.kind == PMCLOG_NOTE_RTLD) {
		struct placement rtld = place_noted_rtld(&part->context, &note);

		return ((process = timeline_process(part, note.pid)) != NULL &&
		    live_in(process, record,
			placement_apply(&timeline->arena, living_space(process),
			    &rtld),
			living_run(process)));
	}
	if (note.kind != PMCLOG_NOTE_MAPPING || note.start == note.end)
		return (true);
	mapping = place_noted(&part->context, &note);
	process = timeline_process(part, note.pid);
	return (mapping.image != NULL && process != NULL &&
	    live_in(process, record,
		space_map(&timeline->arena, living_space(process), mapping),
		living_run(process)));
}

bool
replay(struct pmcimage_timeline *timeline, const struct pmclog_record *record)
{
	struct timeline_part *part = &timeline->parts[record->part];
	struct process *process = timeline_process(part, record->pid);
	struct arena *arena = &timeline->arena;
	struct placement placement;

	if (process == NULL)
		return (false);
	switch (record->type) {
	case PMCLOG_TYPE_PROCEXEC:
		return (replay_exec(timeline, process, record));
	case PMCLOG_TYPE_PROCFORK:
		return (live_in(timeline_process(part, record->child), record,
		    living_space(process), living_run(process)));
	case PMCLOG_TYPE_PROC_CREATE:
		return (live_in(process, record, living_space(process),
		    living_run(process)));
	case PMCLOG_TYPE_MAP_IN:
		placement = place_map_in(&part->context, record,
		    living_space(process));
		return (live_in(process, record,
		    placement_apply(arena, living_space(process), &placement),
		    living_run(process)));
	case PMCLOG_TYPE_MAP_OUT:
		return (process_change(process, pmclog_moment_of(record),
		    space_unmap(arena, process_last_space(process),
			record->start, record->end),
		    false));
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		process->exited = true;
		return (true);
	case PMCLOG_TYPE_USERDATA:
		return (replay_note(timeline, record));
	default:
		return (true);
	}
}
