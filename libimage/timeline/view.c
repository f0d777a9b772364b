/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks up a finished timeline: the spaces that a process had at a moment. */
#include "libpmclog/support/array.h"

#include "timeline.h"
#include "view.h"

struct instant {
	struct pmclog_moment moment;
	bool by_offset;
};

static inline size_t
versions_until(const struct process *process, const struct instant *instant)
{
	size_t at;

	BISECT(at, 0, process == NULL ? 0 : process->version_count,
	    pmclog_moment_compare(process->versions[at].since, instant->moment,
		instant->by_offset) <= 0);
	return (at);
}

static inline const struct version *
version_at(const struct process *process, const struct instant *instant)
{
	size_t count = versions_until(process, instant);

	return (count == 0 ? NULL : &process->versions[count - 1]);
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
space_of(const struct processes *table, int32_t pid,
    const struct instant *instant)
{
	return (space_at(process_find(table, pid), instant));
}

static struct pmcimage_view
empty_view(const struct timeline_part *part)
{
	const struct bias_context *context = &part->context;
	struct pmcimage_view view = { .flags = (uintptr_t)&part->conventions };

	if (context->machine == MACHINE_ARM &&
	    context->part->format.word_size == 8)
		view.flags |= VIEW_ARM64;
	return (view);
}

/*
 * Most 64-bit kernels have the upper half of memory to themselves. The others
 * may use the same addresses as programs, so there the counter must say so.
 */
static bool
has_user_frames(struct pmcimage_view view, const struct bias_context *context,
    const struct pmclog_record *sample)
{
	uint64_t common = UINT64_MAX;

	for (size_t i = 0, j = sample->depth; i < j; i++)
		common &= sample->pcs[i] & sample->pcs[--j];
	if (is_high(without_signature(view, common)))
		return (false);
	if (context->part->format.word_size == 8 &&
	    context->machine != MACHINE_POWERPC)
		return (true);
	return (sample->counter != NULL &&
	    (sample->counter->flags & PMCLOG_COUNTER_USER_FRAMES) != 0);
}

static struct instant
instant_of(const struct timeline_part *part, const struct pmclog_record *sample)
{
	return ((struct instant){ .moment = pmclog_moment_of(sample),
	    .by_offset = part->context.part->in_file_order });
}

/*
 * The kernel reads a sample's user frames when the thread leaves it. After an
 * execve that gives one frame: the entry point of what is about to run.
 */
static bool
is_in_execve(struct pmcimage_view view, const struct process *process,
    const struct instant *instant, const struct pmclog_record *sample)
{
	size_t next = versions_until(process, instant);
	const struct mapping *old, *new;
	uint64_t pc;

	if (process == NULL || next == process->version_count ||
	    !process->versions[next].is_exec || sample->depth < 2 ||
	    !is_in_kernel(view, sample->pcs[sample->depth - 2]))
		return (false);
	pc = sample->pcs[sample->depth - 1];
	old = space_find(view.user, pc);
	if ((new = space_find(process->versions[next].space, pc)) == NULL)
		return (false);
	if (!image_is_found(new->image))
		return (old == NULL);
	return (pc - new->bias == new->image->layout.entry &&
	    (old == NULL || old->image != new->image ||
		old->bias != new->bias));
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
	if (in_user_mode || has_user_frames(view, &part->context, sample)) {
		const struct process *process = process_find(&part->processes,
		    sample->pid);

		view.user = space_at(process, &instant);
		view.jit = space_of(&part->jits, sample->pid, &instant);
		if (!in_user_mode && part->conventions.is_hwpmc &&
		    is_in_execve(view, process, &instant, sample))
			view.flags |= VIEW_IN_EXECVE;
	}
	return (view);
}

struct pmcimage_view
pmcimage_view_at(const struct pmcimage_timeline *timeline, uint32_t part,
    int32_t pid, uint64_t time)
{
	struct instant instant = { .moment = { .time = time,
				       .offset = UINT64_MAX },
		.by_offset = false };
	struct pmcimage_view view = { 0 };

	if (part >= timeline->part_count)
		return (view);
	view = empty_view(&timeline->parts[part]);
	view.kernel = space_at(&timeline->parts[part].kernel, &instant);
	view.user = space_of(&timeline->parts[part].processes, pid, &instant);
	view.jit = space_of(&timeline->parts[part].jits, pid, &instant);
	return (view);
}

uint32_t
run_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	const struct timeline_part *part = &timeline->parts[sample->part];
	struct instant instant = instant_of(part, sample);
	const struct version *version =
	    version_at(process_find(&part->processes, sample->pid), &instant);

	return (version == NULL ? NO_RUN : version->run);
}
