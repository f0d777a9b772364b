/*
 * Gives each sampled process that has a JIT file a second space, for that code.
 * The first function at an address holds from the beginning, so that times
 * matter only where an address was used again.
 */
#include "compat/clock.h"

#include "names.h"
#include "timeline.h"

struct placing {
	struct arena *arena;
	struct process *process;
	const struct pmclog_part *part;
	struct pmcimage *image;
	const struct names *names;
};

static struct mapping
mapping_of(const struct placing *placing, const struct jit_load *load)
{
	return ((struct mapping){ load->start, load->start + load->size,
	    load->start - load->vaddr, placing->image });
}

static uint64_t
ticks_of(const struct placing *placing, const struct jit_load *load)
{
	long double ticks = (long double)load->time * placing->part->tsc_freq /
	    NANOSECONDS;

	if (placing->names->jit.clock == JIT_TICKS ||
	    placing->part->tsc_freq == NANOSECONDS)
		return (load->time);
	return (ticks < 0x1p63 ? (uint64_t)ticks : UINT64_MAX);
}

/* A file that begins after the log has ended has a clock of its own. */
static bool
is_timed(const struct placing *placing)
{
	const struct jit_code *code = &placing->names->jit;

	return (code->clock != JIT_UNTIMED && placing->part->format.abi > 3 &&
	    (code->clock == JIT_TICKS || placing->part->tsc_freq != 0) &&
	    ticks_of(placing, &code->loads[0]) <= placing->part->end_time);
}

/* Uptime starts later than the TSC, by a time that no file gives. */
static bool
is_timed_exactly(const struct placing *placing)
{
	return (is_timed(placing) &&
	    (placing->names->jit.clock == JIT_TICKS ||
		placing->part->tsc_freq == NANOSECONDS));
}

static bool
have_one_name(const struct placing *placing, const struct mapping *old,
    const struct jit_load *load)
{
	const struct symbols *symbols = &placing->names->symbols;
	const struct symbol *a = symbols_find(symbols, old->start - old->bias);
	const struct symbol *b = symbols_find(symbols, load->vaddr);

	return (a != NULL && b != NULL && strcmp(a->name, b->name) == 0);
}

/* Marks the loads that land on earlier ones. Returns how many rename those. */
static uint64_t
map_first_uses(const struct placing *placing, struct arena *scratch,
    bool *reuses)
{
	const struct jit_code *code = &placing->names->jit;
	struct process *process = placing->process;
	bool later_wins = !is_timed(placing);
	const struct pmcimage_space *used = NULL;
	uint64_t renamed = 0;

	for (size_t i = 0; i < code->count && !scratch->failed; i++) {
		struct mapping mapping = mapping_of(placing, &code->loads[i]);
		const struct mapping *old;

		if (mapping.end == mapping.start)
			continue;
		old = space_overlap(used, mapping.start, mapping.end);
		renamed += old != NULL &&
		    !have_one_name(placing, old, &code->loads[i]);
		reuses[i] = old != NULL && !later_wins;
		if (!reuses[i])
			process->first = space_map(placing->arena,
			    process->first, mapping);
		used = space_map(scratch, used, mapping);
	}
	return (renamed);
}

static bool
map_reuses(const struct placing *placing, const bool *reuses)
{
	const struct jit_code *code = &placing->names->jit;
	const struct pmcimage_space *space = placing->process->first;
	bool ok = true;

	for (size_t i = 0; ok && i < code->count; i++) {
		if (!reuses[i])
			continue;
		space = space_map(placing->arena, space,
		    mapping_of(placing, &code->loads[i]));
		ok = !placing->arena->failed &&
		    process_change(placing->process,
			(struct pmclog_moment){
			    ticks_of(placing, &code->loads[i]) },
			space, false);
	}
	return (ok);
}

static bool
place_code(const struct placing *placing)
{
	bool *reuses = array_new(placing->names->jit.count, sizeof(bool));
	struct arena scratch = { .in_place = true };
	uint64_t renamed;
	bool ok;

	if (reuses == NULL)
		return (false);
	placing->arena->in_place = true; /* this space is not shared yet */
	renamed = map_first_uses(placing, &scratch, reuses);
	placing->arena->in_place = false;
	ok = !scratch.failed && !placing->arena->failed &&
	    map_reuses(placing, reuses);
	arena_release(&scratch);
	free(reuses);
	return (ok &&
	    (renamed == 0 || is_timed_exactly(placing) ||
		image_lock_and_add_flaw(placing->image, PMCIMAGE_FLAW_JIT_REUSE,
		    renamed)));
}

static bool
add_process(struct pmcimage_timeline *timeline, struct timeline_part *part,
    int32_t pid)
{
	struct placing placing = { &timeline->arena,
		process_in(&part->jits, pid), part->placer.part };

	if (placing.process == NULL ||
	    !jit_files_choose(&part->placer, pid, &placing.image))
		return (false);
	if (placing.image == NULL)
		return (true);
	placing.names = names_of(placing.image);
	return (place_code(&placing));
}

bool
add_jit_spaces(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	const struct pmclog_record *record;
	bool ok = true;

	while (ok && (record = pmclog_reader_next(reader)) != NULL) {
		struct timeline_part *part = &timeline->parts[record->part];

		if (pmclog_is_sample(record) &&
		    process_find(part->jits, record->pid) == NULL)
			ok = add_process(timeline, part, record->pid);
	}
	return (ok);
}
