/* Looks up a finished timeline: the spaces of a moment, and a pc in them. */
#include "compat/array.h"

#include "timeline.h"

/* The flag of a view whose return addresses may be signed. */
#define VIEW_ARM64 0x1

/*
 * On arm64 this bit chooses the half of memory, and these may hold a signature.
 */
#define ARM64_HALF ((uint64_t)1 << 55)
#define ARM64_TOP 0xffff000000000000

struct instant {
	struct pmclog_moment moment;
	bool by_offset;
};

static inline const struct version *
version_at(const struct process *process, const struct instant *instant)
{
	size_t at;

	BISECT(at, 0, process == NULL ? 0 : process->version_count,
	    pmclog_moment_compare(process->versions[at].since, instant->moment,
		instant->by_offset) <= 0);
	return (at == 0 ? NULL : &process->versions[at - 1]);
}

static inline const struct pmcimage_space *
space_at(const struct process *process, const struct instant *instant)
{
	const struct version *version = version_at(process, instant);

	if (version != NULL)
		return (version->space);
	return (process == NULL ? NULL : process->first);
}

static inline const struct pmcimage_space *
space_of(struct process *table, int32_t pid, const struct instant *instant)
{
	return (space_at(process_find(table, pid), instant));
}

static struct pmcimage_view
empty_view(const struct timeline_part *part)
{
	bool is_arm64 = part->placer.machine == MACHINE_ARM &&
	    part->placer.part->format.word_size == 8;

	return ((struct pmcimage_view){ .flags = is_arm64 ? VIEW_ARM64 : 0 });
}

static uint64_t
without_signature(struct pmcimage_view view, uint64_t pc)
{
	if ((view.flags & VIEW_ARM64) == 0)
		return (pc);
	return ((pc & ARM64_HALF) != 0 ? pc | ARM64_TOP : pc & ~ARM64_TOP);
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
has_user_frames(struct pmcimage_view view, const struct placer *placer,
    const struct pmclog_record *sample)
{
	uint64_t common = UINT64_MAX;

	for (size_t i = 0, j = sample->depth; i < j; i++)
		common &= sample->pcs[i] & sample->pcs[--j];
	if (is_high(without_signature(view, common)))
		return (false);
	if (placer->part->format.word_size == 8 &&
	    placer->machine != MACHINE_POWERPC)
		return (true);
	return (sample->counter != NULL &&
	    (sample->counter->flags & PMCLOG_COUNTER_USER_FRAMES) != 0);
}

static struct instant
instant_of(const struct timeline_part *part, const struct pmclog_record *sample)
{
	return ((struct instant){ pmclog_moment_of(sample),
	    part->placer.part->in_file_order });
}

struct pmcimage_view
pmcimage_view_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	const struct timeline_part *part = &timeline->parts[sample->part];
	bool in_user_mode = (sample->flags & PMCLOG_SAMPLE_USER) != 0;
	struct instant instant = instant_of(part, sample);
	struct pmcimage_view view = empty_view(part);

	if (!in_user_mode)
		view.kernel = space_at(&part->kernel, &instant);
	if (in_user_mode || has_user_frames(view, &part->placer, sample)) {
		view.user = space_of(part->processes, sample->pid, &instant);
		view.jit = space_of(part->jits, sample->pid, &instant);
	}
	return (view);
}

struct pmcimage_view
pmcimage_view_at(const struct pmcimage_timeline *timeline, uint32_t part,
    int32_t pid, uint64_t time)
{
	struct instant instant = { { time, UINT64_MAX }, false };
	struct pmcimage_view view = { NULL };

	if (part >= timeline->part_count)
		return (view);
	view = empty_view(&timeline->parts[part]);
	view.kernel = space_at(&timeline->parts[part].kernel, &instant);
	view.user = space_of(timeline->parts[part].processes, pid, &instant);
	view.jit = space_of(timeline->parts[part].jits, pid, &instant);
	return (view);
}

uint32_t
run_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	const struct timeline_part *part = &timeline->parts[sample->part];
	struct instant instant = instant_of(part, sample);
	const struct version *version = version_at(process_find(part->processes,
						       sample->pid),
	    &instant);

	return (version == NULL ? NO_RUN : version->run);
}

/* The reach of a missing file is a guess, so JIT code outranks it. */
static const struct mapping *
user_mapping(struct pmcimage_view view, uint64_t pc)
{
	const struct mapping *mapping = space_find(view.user, pc), *jit;

	if (view.jit == NULL ||
	    (mapping != NULL && image_is_found(mapping->image)))
		return (mapping);
	return ((jit = space_find(view.jit, pc)) != NULL ? jit : mapping);
}

static bool
may_have_thumb(const struct mapping *mapping)
{
	return (mapping->image->layout.word_size == 4 &&
	    mapping->image->layout.machine == MACHINE_ARM);
}

/*
 * A return address into Thumb code is odd, so one less is not yet in its call.
 */
static struct pmcimage_place
place_in(const struct mapping *mapping, uint64_t pc, bool is_return)
{
	if (mapping == NULL)
		return ((struct pmcimage_place){ NULL, pc, is_return });
	if (is_return && pc % 2 == 0 && may_have_thumb(mapping) &&
	    pc > mapping->start)
		pc--;
	return ((struct pmcimage_place){ mapping->image, pc - mapping->bias,
	    is_return });
}

struct pmcimage_place
pmcimage_locate(struct pmcimage_view view, uint64_t pc)
{
	const struct mapping *mapping;

	pc = without_signature(view, pc);
	if ((mapping = space_find(view.kernel, pc)) == NULL)
		mapping = user_mapping(view, pc);
	return (place_in(mapping, pc, false));
}

/* Most callers lie in their callee's mapping. Returns how many in a row do. */
static size_t
locate_callers_in(const struct mapping *mapping, struct pmcimage_view view,
    const pmclog_word *pcs, size_t depth, struct pmcimage_place *places)
{
	const struct mapping known = *mapping;
	size_t count = 0;

	if (may_have_thumb(mapping))
		return (0);
	for (; count < depth; count++) {
		uint64_t pc = without_signature(view, pcs[count]) - 1;

		if (pc < known.start || pc >= known.end)
			break;
		places[count] = (struct pmcimage_place){ known.image,
			pc - known.bias, true };
	}
	return (count);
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
		uint64_t pc = without_signature(view, pcs[i]);
		bool is_return = i > 0 && pc > 0;
		const struct mapping *mapping = space_find(view.kernel,
		    pc - is_return);
		bool in_kernel = mapping != NULL ||
		    (view.kernel != NULL && is_high(pc));

		if (!in_kernel) {
			is_return &= !was_in_kernel;
			mapping = user_mapping(view, pc - is_return);
			if (mapping != NULL)
				view.kernel = NULL;
		}
		places[i] = place_in(mapping, pc - is_return, is_return);
		was_in_kernel = in_kernel;
		if (mapping != NULL && (in_kernel || view.jit == NULL))
			i += locate_callers_in(mapping, view, pcs + i + 1,
			    depth - i - 1, places + i + 1);
	}
}
