/*
 * Finds what was there when the log began. The kernel logs that only after it
 * has started to sample, so in the kernel and in a process older than the log,
 * the first mapping of an address holds from the beginning.
 */
#include "timeline.h"

/* Marks a range with a mapping of no image. */
static void
mark_used(struct arena *scratch, struct process *process, uint64_t start,
    uint64_t end)
{
	process->used = space_map(scratch, process->used,
	    (struct mapping){ .start = start, .end = end });
}

/* Of an image that was not found, only the first byte is sure. */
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

bool
backdate(struct pmcimage_timeline *timeline, struct arena *scratch,
    const struct pmclog_record *record)
{
	struct timeline_part *part = &timeline->parts[record->part];
	struct process *process;

	/* pmclog-record logs all that is there before it samples. */
	if (part->placer.part->system[0] != '\0')
		return (true);
	process = timeline_process(part,
	    record->type == PMCLOG_TYPE_PROCFORK ? record->child : record->pid);
	if (process == NULL || process->replaced)
		return (process != NULL);
	switch (record->type) {
	case PMCLOG_TYPE_MAP_IN:
		return (backdate_map_in(&timeline->arena, scratch, process,
		    place_map_in(&part->placer, record, process->used)));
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
