/* SPDX-License-Identifier: BSD-2-Clause */
/* Looks up a finished timeline: the spaces that a process had at a moment. */
#include "libpmclog/support/array.h"

#include "timeline.h"
#include "view.h"

struct instant {
	struct pmclog_moment moment;
	struct interval same; /* in which the lookups so far give the same */
};

static inline size_t
versions_until(const struct process *process, struct instant *instant)
{
	size_t count = process == NULL ? 0 : process->version_count, at;

	BISECT(at, 0, count,
	    pmclog_moment_compare(process->versions[at].since, instant->moment,
		instant->same.is_of_offsets) <= 0);
	interval_narrow(&instant->same,
	    at > 0 ? &process->versions[at - 1].since : NULL,
	    at < count ? &process->versions[at].since : NULL);
	return (at);
}

static inline const struct version *
version_at(const struct process *process, struct instant *instant)
{
	size_t count = versions_until(process, instant);

	return (count == 0 ? NULL : &process->versions[count - 1]);
}

static inline const struct pmcimage_space *
space_at(const struct process *process, struct instant *instant)
{
	const struct version *version = version_at(process, instant);

	if (version != NULL)
		return (version->space);
	return (process == NULL ? NULL : process->first);
}

static inline const struct pmcimage_space *
space_of(const struct processes *table, int32_t pid, struct instant *instant)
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
 * Whether a sample of the kernel may end in user frames. Most 64-bit kernels
 * have the upper half of memory to themselves. The others may use the same
 * addresses as programs, so there the counter must say so.
 */
static bool
has_user_frames(struct pmcimage_view view, const struct pmclog_record *sample)
{
	const struct chain_conventions *conventions = view_conventions(view);
	uint64_t common = UINT64_MAX;

	for (size_t i = 0, j = sample->depth; i < j; i++)
		common &= sample->pcs[i] & sample->pcs[--j];
	if (is_high(without_signature(view, common)))
		return (false);
	if (conventions->word_size == 8 &&
	    conventions->machine != MACHINE_POWERPC)
		return (true);
	return (sample->counter != NULL &&
	    (sample->counter->flags & PMCLOG_COUNTER_USER_FRAMES) != 0);
}

static struct instant
instant_of(const struct timeline_part *part, const struct pmclog_record *sample)
{
	return ((struct instant){ .moment = pmclog_moment_of(sample),
	    .same = interval_of_part(part->context.part) });
}

/*
 * The kernel reads a sample's user frames when the thread leaves it. After an
 * execve that gives one frame: the entry point of what is about to run.
 */
static bool
is_in_execve(struct pmcimage_view view,
    const struct pmcimage_space *next_program,
    const struct pmclog_record *sample)
{
	const struct mapping *old, *new;
	uint64_t pc;

	if (next_program == NULL || sample->depth < 2 ||
	    !is_in_kernel(view, sample->pcs[sample->depth - 2]))
		return (false);
	pc = sample->pcs[sample->depth - 1];
	old = space_find(view.user, pc);
	if ((new = space_find(next_program, pc)) == NULL)
		return (false);
	if (!image_is_found(new->image))
		return (old == NULL);
	return (pc - new->bias == new->image->layout.entry &&
	    (old == NULL || old->image != new->image ||
		old->bias != new->bias));
}

void
process_view_find(struct process_view *found,
    const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	const struct timeline_part *part = &timeline->parts[sample->part];
	const struct process *process = process_find(&part->processes,
	    sample->pid);
	struct instant instant = instant_of(part, sample);
	struct pmcimage_view *view = &found->view;
	size_t next;

	*found = (struct process_view){ .key = process_view_key(sample),
		.view = empty_view(part) };
	view->user = space_at(process, &instant);
	view->jit = space_of(&part->jits, sample->pid, &instant);
	if ((sample->flags & PMCLOG_SAMPLE_USER) == 0) {
		view->kernel = space_at(&part->kernel, &instant);
		next = versions_until(process, &instant);
		if (part->conventions.is_hwpmc && process != NULL &&
		    next < process->version_count &&
		    process->versions[next].is_exec)
			found->next_program = process->versions[next].space;
		found->needs_chain = view->user != NULL || view->jit != NULL ||
		    found->next_program != NULL;
	}
	found->interval = instant.same;
}

struct pmcimage_view
process_view_for(const struct process_view *process,
    const struct pmclog_record *sample)
{
	struct pmcimage_view view = process->view;

	if (!process->needs_chain)
		return (view);
	if (!has_user_frames(view, sample))
		view.user = view.jit = NULL;
	else if (is_in_execve(view, process->next_program, sample))
		view.flags |= VIEW_IN_EXECVE;
	return (view);
}

struct pmcimage_view
pmcimage_view_of(const struct pmcimage_timeline *timeline,
    const struct pmclog_record *sample)
{
	struct process_view process;

	process_view_find(&process, timeline, sample);
	return (process_view_for(&process, sample));
}

struct pmcimage_view
pmcimage_view_at(const struct pmcimage_timeline *timeline, uint32_t part,
    int32_t pid, uint64_t time)
{
	struct instant instant = { .moment = { .time = time,
				       .offset = UINT64_MAX } };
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
