/* Looks up a finished timeline: the spaces of a moment, and a pc in them. */
#include "timeline.h"

struct instant {
	struct pmclog_moment moment;
	bool by_offset;
};

static const struct pmcimage_space *
space_at(const struct process *process, const struct instant *instant)
{
	size_t low = 0, high = process->version_count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (pmclog_moment_compare(process->versions[middle].since,
			instant->moment, instant->by_offset) <= 0)
			low = middle + 1;
		else
			high = middle;
	}
	return (low == 0 ? process->first : process->versions[low - 1].space);
}

static const struct pmcimage_space *
user_space_at(const struct timeline_part *part, int32_t pid,
    const struct instant *instant)
{
	struct process *process;

	HASH_FIND(hh, part->processes, &pid, sizeof(pid), process);
	return (process == NULL ? NULL : space_at(process, instant));
}

static bool
is_high(uint64_t pc)
{
	return (pc >> 63 != 0);
}

/*
 * Most 64-bit kernels have the upper half of memory to themselves. The others
 * may use the same addresses as programs, so there the counter must say so.
 */
static bool
has_user_frames(const struct pmclog_part *part,
    const struct pmclog_record *sample)
{
	uint64_t common = UINT64_MAX;

	for (uint32_t i = 0; i < sample->depth; i++)
		common &= sample->pcs[i];
	if (is_high(common))
		return (false);
	if (part->format.word_size == 8 &&
	    pmclog_cpu_family(part->cputype) != PMCLOG_FAMILY_POWERPC)
		return (true);
	return (sample->counter != NULL &&
	    (sample->counter->flags & PMCLOG_COUNTER_USER_FRAMES) != 0);
}

struct pmcimage_view
pmcimage_view_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	const struct timeline_part *part = &timeline->parts[sample->part];
	struct instant instant = { pmclog_moment_of(sample),
		part->placer.part->in_file_order };
	bool in_user_mode = (sample->flags & PMCLOG_SAMPLE_USER) != 0;
	struct pmcimage_view view = { NULL, NULL };

	if (!in_user_mode)
		view.kernel = space_at(&part->kernel, &instant);
	if (in_user_mode || has_user_frames(part->placer.part, sample))
		view.user = user_space_at(part, sample->pid, &instant);
	return (view);
}

struct pmcimage_view
pmcimage_view_at(const struct pmcimage_timeline *timeline, uint32_t part,
    int32_t pid, uint64_t time)
{
	struct instant instant = { { time, UINT64_MAX }, false };

	if (part >= timeline->part_count)
		return ((struct pmcimage_view){ NULL, NULL });
	return ((struct pmcimage_view){
	    space_at(&timeline->parts[part].kernel, &instant),
	    user_space_at(&timeline->parts[part], pid, &instant) });
}

static struct pmcimage_place
place_in(const struct mapping *mapping, uint64_t pc, bool is_return)
{
	if (mapping == NULL)
		return ((struct pmcimage_place){ NULL, pc, is_return });
	return ((struct pmcimage_place){ mapping->image, pc - mapping->bias,
	    is_return });
}

struct pmcimage_place
pmcimage_locate(struct pmcimage_view view, uint64_t pc)
{
	const struct mapping *mapping = space_find(view.kernel, pc);

	return (place_in(mapping != NULL ? mapping : space_find(view.user, pc),
	    pc, false));
}

/*
 * A return address may be the first byte of the next function, so a caller is
 * sought one byte before it. The first user frame beneath the kernel's is no
 * caller: it is where the program was stopped, often at a function's first
 * byte.
 */
void
pmcimage_locate_chain(struct pmcimage_view view, const pmclog_word *pcs,
    size_t depth, struct pmcimage_place *places)
{
	bool was_in_kernel = false;

	for (size_t i = 0; i < depth; i++) {
		bool is_return = i > 0 && pcs[i] > 0;
		const struct mapping *mapping = space_find(view.kernel,
		    pcs[i] - is_return);
		bool in_kernel = mapping != NULL ||
		    (view.kernel != NULL && is_high(pcs[i]));

		if (!in_kernel) {
			is_return &= !was_in_kernel;
			mapping = space_find(view.user, pcs[i] - is_return);
			if (mapping != NULL)
				view.kernel = NULL;
		}
		places[i] = place_in(mapping, pcs[i] - is_return, is_return);
		was_in_kernel = in_kernel;
	}
}
