/* Applies the history to each process's space, and keeps every version. */
#include "compat/array.h"

#include "timeline.h"

static const struct pmcimage_space *
last_space(const struct process *process)
{
	if (process->version_count == 0)
		return (process->first);
	return (process->versions[process->version_count - 1].space);
}

/*
 * A map outlives its process, since samples can follow an exit. But whatever
 * acts under that pid afterwards is a new process, whose fork was not logged.
 */
static const struct pmcimage_space *
living_space(const struct process *process)
{
	return (process->exited ? NULL : last_space(process));
}

static bool
change(struct process *process, const struct pmclog_record *record,
    const struct pmcimage_space *space)
{
	struct version version = { pmclog_moment_of(record), space };
	size_t count = process->version_count;
	struct version *versions;

	if (space == last_space(process))
		return (true);
	versions = array_room(process->versions, count, sizeof(*versions));
	if (versions == NULL)
		return (false);
	/* Time can go back only in a part that is read in file order. */
	if (count > 0 && version.since.time < versions[count - 1].since.time)
		version.since.time = versions[count - 1].since.time;
	process->versions = versions;
	versions[process->version_count++] = version;
	return (true);
}

/* A change that shows the process to be alive. */
static bool
live_in(struct process *process, const struct pmclog_record *record,
    const struct pmcimage_space *space)
{
	if (process == NULL)
		return (false);
	process->exited = false;
	return (change(process, record, space));
}

static const struct pmcimage_space *
after_exec(struct arena *arena, const struct placer *placer,
    const struct pmclog_record *record)
{
	const struct pmcimage_space *space = NULL;
	struct placement placements[2];
	size_t count = place_exec(placer, record, placements);

	for (size_t i = 0; i < count; i++)
		space = placement_apply(arena, space, &placements[i]);
	return (space);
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
		return (live_in(process, record,
		    after_exec(arena, &part->placer, record)));
	case PMCLOG_TYPE_PROCFORK:
		return (live_in(timeline_process(part, record->child), record,
		    living_space(process)));
	case PMCLOG_TYPE_PROC_CREATE:
		return (live_in(process, record, living_space(process)));
	case PMCLOG_TYPE_MAP_IN:
		placement = place_map_in(&part->placer, record,
		    living_space(process));
		return (live_in(process, record,
		    placement_apply(arena, living_space(process), &placement)));
	case PMCLOG_TYPE_MAP_OUT:
		return (change(process, record,
		    space_unmap(arena, last_space(process), record->start,
			record->end)));
	case PMCLOG_TYPE_PROCEXIT:
	case PMCLOG_TYPE_SYSEXIT:
		process->exited = true;
		return (true);
	default:
		return (true);
	}
}
