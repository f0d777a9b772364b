/*
 * Gives each sampled process that has a JIT file a second space, for that code.
 * The first function at an address holds from the start of the process, so that
 * times matter only where an address was used again.
 */
#include "libpmclog/support/array.h"

#include "jitfiles.h"
#include "libimage/image/names.h"
#include "timeline.h"

static struct mapping
mapping_of(const struct jit_file *file, const struct jit_load *load)
{
	return ((struct mapping){ .start = load->start,
	    .end = load->start + load->size,
	    .bias = load->start - load->vaddr,
	    .image = file->image });
}

static bool
have_one_name(const struct mapping *a, const struct mapping *b)
{
	const struct symbols *symbols = &names_of(a->image)->symbols;
	const struct symbol *first = symbols_find(symbols, a->start - a->bias);
	const struct symbol *second = symbols_find(symbols, b->start - b->bias);

	return (first != NULL && second != NULL &&
	    strcmp(first->name, second->name) == 0);
}

/* Adds the ranges in which a function lies on others of another name. */
static bool
add_disputes(struct spans *disputed, const struct pmcimage_space *space,
    const struct mapping *new)
{
	const struct mapping *old;

	for (uint64_t pc = new->start; pc < new->end &&
	     (old = space_overlap(space, pc, new->end)) != NULL;
	     pc = old->end)
		if (!have_one_name(old, new) &&
		    !spans_add(disputed, MAX(old->start, new->start),
			MIN(old->end, new->end), 0))
			return (false);
	return (true);
}

/* With no times, an address that several functions had gets none of them. */
static bool
map_untimed(struct arena *arena, struct jit_file *file)
{
	struct spans disputed = { 0 };
	bool ok = true;

	for (size_t i = 0; ok && i < file->code->count; i++) {
		struct mapping mapping = mapping_of(file,
		    &file->code->loads[i]);
		size_t before = disputed.count;

		if (mapping.end == mapping.start)
			continue;
		ok = add_disputes(&disputed, file->space, &mapping);
		file->overlaps += disputed.count > before;
		file->space = space_map(arena, file->space, mapping);
		ok = ok && !arena->failed;
	}
	for (size_t i = 0; ok && i < disputed.count; i++) {
		file->space = space_unmap(arena, file->space,
		    disputed.all[i].start, disputed.all[i].end);
		ok = !arena->failed;
	}
	spans_release(&disputed);
	return (ok);
}

/* Maps the loads that land on no earlier one, and marks the others. */
static bool
map_first_uses(struct arena *arena, struct jit_file *file)
{
	struct arena scratch = { .in_place = true };
	const struct pmcimage_space *used = NULL;
	bool ok = (file->reuses = array_new(file->code->count, sizeof(bool))) !=
	    NULL;

	for (size_t i = 0; ok && i < file->code->count; i++) {
		struct mapping mapping = mapping_of(file,
		    &file->code->loads[i]);

		if (mapping.end == mapping.start)
			continue;
		file->reuses[i] = space_overlap(used, mapping.start,
				      mapping.end) != NULL;
		if (!file->reuses[i])
			file->space = space_map(arena, file->space, mapping);
		used = space_map(&scratch, used, mapping);
		ok = !scratch.failed && !arena->failed;
	}
	arena_release(&scratch);
	return (ok);
}

static bool
make_space(struct arena *arena, struct jit_file *file)
{
	bool ok;

	if (file == NULL || file->has_space)
		return (true);
	file->has_space = true;
	arena->in_place = true; /* this space is not shared yet */
	ok = file->is_timed ? map_first_uses(arena, file) :
			      map_untimed(arena, file);
	arena->in_place = false;
	return (ok);
}

static bool
take_sample(struct pmcimage_timeline *timeline, struct jit_chooser *chooser,
    const struct pmclog_record *sample)
{
	struct jit_pid *pid = jit_pid_in(&chooser->pids, sample->pid);
	struct pmcimage_view view;
	struct jit_life *life;

	if (pid == NULL)
		return (false);
	life = jit_life_at(pid, pmclog_moment_of(sample),
	    chooser->placer->part->in_file_order);
	if (!life->is_sampled &&
	    !(jit_choose(chooser, pid, life) &&
		make_space(&timeline->arena, life->file)))
		return (false);
	life->is_sampled = true;
	if (life->file == NULL || life->ran_code)
		return (true);
	view = pmcimage_view_of(timeline, sample);
	view.jit = life->file->space;
	for (uint32_t i = 0; i < sample->depth && !life->ran_code; i++)
		life->ran_code = pmcimage_locate(view, sample->pcs[i]).image ==
		    life->file->image;
	return (true);
}

/* Follows the loads that replaced others within a life. */
static bool
map_reuses(struct arena *arena, struct process *process,
    const struct jit_life *life, uint64_t next_start)
{
	const struct jit_file *file = life->file;
	const struct pmcimage_space *space = file->space;
	bool ok = true;

	for (size_t i = 0; ok && i < file->code->count; i++) {
		const struct jit_load *load = &file->code->loads[i];

		if (!file->reuses[i] || load->time >= next_start)
			continue;
		space = space_map(arena, space, mapping_of(file, load));
		ok = !arena->failed &&
		    process_change(process,
			(struct pmclog_moment){ .time = load->time }, space,
			false);
	}
	return (ok);
}

static bool
place_lives(struct arena *arena, struct timeline_part *part,
    const struct jit_pid *pid)
{
	struct process *process = NULL;
	bool ok = true;

	for (size_t i = 0; ok && i < pid->life_count; i++) {
		const struct jit_life *life = &pid->lives[i];
		const struct jit_file *file = life->file;

		if (file == NULL && process == NULL)
			continue;
		if ((process = process_in(&part->jits, pid->pid)) == NULL ||
		    !process_change(process, life->start,
			file == NULL ? NULL : file->space, false))
			return (false);
		if (file != NULL && file->is_timed)
			ok = map_reuses(arena, process, life,
			    i + 1 < pid->life_count ? life[1].start.time :
						      UINT64_MAX);
		else if (file != NULL && file->overlaps > 0)
			ok = image_lock_and_add_flaw(file->image,
			    PMCIMAGE_FLAW_JIT_REUSE, file->overlaps);
	}
	return (ok);
}

static bool
learn_lives(const struct pmclog_file *log, struct jit_chooser *choosers)
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	const struct pmclog_record *record;
	bool ok = reader != NULL;

	if (ok)
		pmclog_reader_history(reader);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		ok = jit_lives_learn(&choosers[record->part].pids, record);
	pmclog_reader_free(reader);
	return (ok);
}

bool
add_jit_spaces(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	struct jit_chooser *choosers = array_new(timeline->part_count,
	    sizeof(*choosers));
	const struct pmclog_record *record;
	bool ok;

	if (choosers == NULL)
		return (false);
	for (size_t i = 0; i < timeline->part_count; i++)
		choosers[i] = (struct jit_chooser){ .log = timeline->log,
			.placer = &timeline->parts[i].placer };
	ok = learn_lives(timeline->log, choosers);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		if (pmclog_is_sample(record))
			ok = take_sample(timeline, &choosers[record->part],
			    record);
	for (size_t i = 0; i < timeline->part_count; i++) {
		for (struct jit_pid *pid = choosers[i].pids; ok && pid != NULL;
		     pid = pid->hh.next)
			ok = jit_settle(&choosers[i], pid) &&
			    place_lives(&timeline->arena, &timeline->parts[i],
				pid);
		jit_chooser_release(&choosers[i]);
	}
	free(choosers);
	return (ok);
}
