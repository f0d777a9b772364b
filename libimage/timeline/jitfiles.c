/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tries the set's directories, and then the files that the log notes. A file is
 * named by a pid alone, so its owner, the notes and its times must show that it
 * can be this process's.
 */
#include <errno.h>
#include <unistd.h>

#include "compat/clock.h"
#include "libimage/image/names.h"
#include "libimage/image/verdicts.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "libpmclog/wire/note.h"

#include "bias_context.h"
#include "jitfiles.h"
#include "timeline.h"

/* Seconds by which a file's date may be off, and the drift of the log's. */
#define DATE_SLACK 2
#define DATE_DRIFT 0.001

/* Nanoseconds beyond any uptime: such times count from 1970. */
#define UPTIME_MAX 1000000000000000000

#define NO_FLAW PMCIMAGE_FLAW_KINDS

/* A life that asks for a file of one kind. */
struct claim {
	struct jit_chooser *chooser;
	const struct jit_pid *pid;
	struct jit_life *life;
	enum jit_kind kind;
};

static long double
seconds_of(struct timespec time)
{
	return (time.tv_sec + (long double)time.tv_nsec / NANOSECONDS);
}

static long double
seconds_into(const struct pmclog_part *part, uint64_t time)
{
	return (((long double)time - part->start_time) / part->tsc_freq);
}

static long double
date_of(const struct pmclog_part *part, uint64_t time)
{
	return (part->sec + (long double)part->nsec / NANOSECONDS +
	    seconds_into(part, time));
}

/* A log from the future has dates that no file of this machine can match. */
static bool
has_dates(const struct pmclog_part *part, const struct pmcimage *image)
{
	return (part->sec > 0 && part->tsc_freq != 0 &&
	    image->blob.modified.tv_sec > 0 &&
	    (image->blob.is_member || part->sec <= time(NULL) + DATE_SLACK));
}

/* Seconds from a time of the log to the last write, less any doubt of them. */
static long double
written_after(const struct pmclog_part *part, const struct pmcimage *image,
    uint64_t time)
{
	long double gap = seconds_of(image->blob.modified) -
	    date_of(part, time);
	long double into = seconds_into(part, time);
	long double slack = DATE_SLACK + MAX(into, -into) * DATE_DRIFT;

	return (gap > slack ? gap - slack : gap < -slack ? gap + slack : 0);
}

static bool
stat_directory(const struct pmcimage *image, struct stat *status)
{
	char *directory = path_directory(image->blob.name);
	bool found = directory != NULL &&
	    stat(directory[0] == '\0' ? "/" : directory, status) == 0;

	free(directory);
	return (found);
}

/*
 * An archive's files were checked when it was packed. On Linux, the recorder
 * has always checked the owner, even before it noted who that is.
 */
static bool
has_trusted_owner(const struct claim *claim, const struct pmcimage *image)
{
	const struct jit_life *life = claim->life;
	uid_t owner = image->blob.owner;
	struct stat directory;

	if (image->blob.is_member || owner == 0 || owner == geteuid() ||
	    owner == pmclog_file_owner(claim->chooser->log))
		return (true);
	if (life->has_noted_owner ? owner == life->noted_owner :
				    life->notes[claim->kind].path != NULL &&
		    claim->chooser->context->part->system[0] != '\0')
		return (true);
	/* A user who names another user's directory wants that user's files. */
	return (image->info.path[0] != '/' &&
	    stat_directory(image, &directory) && directory.st_uid == owner);
}

/* Returns 0, ESRCH if it is not the file that was noted, or another errno. */
static int
check_note(struct pmcimage *image, const struct jit_note *note)
{
	struct pmclog_bytes bytes;
	uint64_t crc;
	int error;

	pthread_mutex_lock(&image->lock);
	error = blob_open_growing(&image->blob, &bytes);
	pthread_mutex_unlock(&image->lock);
	if (error != 0)
		return (error);
	if (!note_crc_of(bytes, note->size, &crc) || crc != note->crc)
		error = ESRCH;
	close(bytes.fd);
	return (error);
}

/* Uptime starts later than the TSC, by a time that no file gives. */
static bool
is_timed(const struct pmclog_part *part, const struct jit_code *code)
{
	return (part->format.abi > 3 &&
	    (code->clock == JIT_TICKS ||
		(code->clock == JIT_NANOSECONDS &&
		    part->tsc_freq == NANOSECONDS &&
		    code->loads[0].time < UPTIME_MAX)));
}

/* What rules out that a life wrote a file, or NO_FLAW. */
static enum pmcimage_flaw_kind
check_times(const struct pmclog_part *part, const struct jit_life *life,
    const struct jit_file *file)
{
	const struct jit_code *code = file->code;

	if (file->is_timed) {
		if (code->loads[0].time > MIN(life->end, part->end_time))
			return (PMCIMAGE_FLAW_JIT_TOO_NEW);
		return (code->loads[code->count - 1].time < life->start.time ?
			PMCIMAGE_FLAW_JIT_TOO_OLD :
			NO_FLAW);
	}
	return (life->has_start && has_dates(part, file->image) &&
		    written_after(part, file->image, life->start.time) < 0 ?
		PMCIMAGE_FLAW_JIT_TOO_OLD :
		NO_FLAW);
}

static struct jit_file *
file_in(struct jit_chooser *chooser, struct pmcimage *image,
    const struct jit_code *code)
{
	struct jit_file *file;

	HASH_FIND_PTR(chooser->files, &image, file);
	if (file != NULL || (file = calloc(1, sizeof(*file))) == NULL)
		return (file);
	*file = (struct jit_file){ .image = image,
		.code = code,
		.is_timed = is_timed(chooser->context->part, code) };
	HASH_ADD_PTR(chooser->files, image, file);
	if (HASH_ADDED(file))
		return (file);
	free(file);
	return (NULL);
}

/*
 * Reads the file, and gives it to the life unless its contents rule that out.
 */
static bool
try_contents(const struct claim *claim, struct pmcimage *image, bool is_noted)
{
	const struct bias_context *context = claim->chooser->context;
	const struct names *names = names_of(image);
	enum pmcimage_flaw_kind flaw = NO_FLAW;
	struct jit_file *file;

	if (names == NULL || names->jit.count == 0)
		return (names != NULL);
	if (names->jit.machine != MACHINE_OTHER &&
	    context->machine != MACHINE_OTHER &&
	    names->jit.machine != context->machine)
		return (image_lock_and_add_flaw(image, PMCIMAGE_FLAW_JIT_RECORD,
		    0));
	if ((file = file_in(claim->chooser, image, &names->jit)) == NULL)
		return (false);
	if (!is_noted)
		flaw = check_times(context->part, claim->life, file);
	if (flaw != NO_FLAW)
		return (image_lock_and_add_flaw(image, flaw, claim->pid->pid));
	claim->life->file = file;
	claim->life->is_noted = is_noted;
	return (true);
}

/* An archive may know why it lacks the file. */
static bool
explain_absence(const struct catalog *catalog, struct pmcimage *image)
{
	if (catalog != NULL && !catalog_repeat_jit_flaws(catalog, image))
		return (false);
	return (verdicts_has_flaw(image) ||
	    image_lock_and_add_flaw(image, PMCIMAGE_FLAW_UNREADABLE,
		image->info.errnum != 0 ? image->info.errnum : ENOENT));
}

static bool
try_path(const struct claim *claim, const char *path)
{
	const struct bias_context *context = claim->chooser->context;
	const struct jit_note *note = &claim->life->notes[claim->kind];
	struct pmcimage *image = set_image(context->set,
	    &(struct image_request){ .path = path,
		.directory = "",
		.wanted.is_jit = true,
		.catalog = context->catalog });
	int error = 0;

	if (image == NULL)
		return (false);
	if (!image_is_found(image))
		return (explain_absence(context->catalog, image));
	if (image->blob.name == NULL)
		return (true); /* its copy in the archive is damaged */
	if (!has_trusted_owner(claim, image))
		return (image_lock_and_add_flaw(image, PMCIMAGE_FLAW_JIT_OWNER,
		    image->blob.owner));
	if (note->path != NULL)
		error = check_note(image, note);
	if (error != 0)
		return (image_lock_and_add_flaw(image, PMCIMAGE_FLAW_UNREADABLE,
		    error));
	return (try_contents(claim, image, note->size > 0));
}

static bool
try_directories(const struct claim *claim)
{
	const struct bias_context *context = claim->chooser->context;
	char name[JIT_NAME_SIZE];

	jit_file_name(name, claim->kind, claim->pid->pid);
	return (!may_find_jit_file(set_search(context->set), context->catalog,
		    name) ||
	    try_path(claim, name));
}

/* If the recorder saw a file of this kind, it knew which life that was. */
static bool
may_have_kind(const struct claim *claim)
{
	return (claim->life->notes[claim->kind].path != NULL ||
	    !claim->pid->has_notes[claim->kind]);
}

/*
 * Sets the file of a sampled life to the first that it may have written, if
 * any. This and the next return false if out of memory.
 */
static bool
jit_choose(struct jit_chooser *chooser, const struct jit_pid *pid,
    struct jit_life *life)
{
	struct claim claim = { .chooser = chooser, .pid = pid, .life = life };
	bool ok = true;

	for (claim.kind = 0; ok && life->file == NULL && claim.kind < JIT_KINDS;
	     claim.kind++)
		ok = !may_have_kind(&claim) || try_directories(&claim);
	for (claim.kind = 0; ok && life->file == NULL && claim.kind < JIT_KINDS;
	     claim.kind++)
		if (life->notes[claim.kind].path != NULL)
			ok = try_path(&claim, life->notes[claim.kind].path);
	return (ok);
}

/*
 * A copy has the date of its copying, so a late date proves nothing, unless the
 * file lies where compilers write it, and the log too was never copied.
 */
static bool
is_in_place(const struct jit_chooser *chooser, const struct pmcimage *image)
{
	const struct pmclog_part *part = chooser->context->part;
	struct stat directory, log;

	return (!image->blob.is_member && stat_directory(image, &directory) &&
	    (directory.st_mode & S_IWOTH) != 0 &&
	    fstat(pmclog_file_bytes(chooser->log).fd, &log) == 0 &&
	    log.st_nlink > 0 &&
	    seconds_of(log.st_ctim) <=
		date_of(part, part->end_time) + DATE_SLACK);
}

/* Whether the file's date shows that a later process of that pid wrote it. */
static bool
is_of_later_life(const struct jit_chooser *chooser, const struct jit_pid *pid,
    const struct jit_life *life)
{
	const struct pmclog_part *part = chooser->context->part;
	const struct pmcimage *image = life->file->image;

	if (life->file->is_timed || life->end == UINT64_MAX ||
	    !has_dates(part, image) ||
	    written_after(part, image, life->end) <= 0)
		return (false);
	if (life + 1 < pid->lives + pid->life_count &&
	    written_after(part, image, life[1].start.time) > 0 &&
	    written_after(part, image, part->end_time) <= 0)
		return (true);
	if (!image->blob.is_member)
		life->file->image->is_in_place = is_in_place(chooser, image);
	return (image->is_in_place);
}

/* Whether the last write falls within the life, with no allowance. */
static bool
was_written_in(const struct pmclog_part *part, const struct jit_life *life)
{
	const struct jit_file *file = life->file;
	long double date = seconds_of(file->image->blob.modified);
	uint64_t end = MIN(life->end, part->end_time);

	if (file->is_timed)
		return (file->code->loads[0].time >= life->start.time &&
		    file->code->loads[0].time <= end);
	return (has_dates(part, file->image) &&
	    (!life->has_start || date >= date_of(part, life->start.time)) &&
	    date <= date_of(part, end));
}

static bool
withdraw(const struct jit_pid *pid, struct jit_life *life,
    enum pmcimage_flaw_kind flaw)
{
	struct pmcimage *image = life->file->image;

	life->file = NULL;
	return (image_lock_and_add_flaw(image, flaw, pid->pid));
}

static bool
is_in_doubt(const struct jit_life *life)
{
	return (life->file != NULL && life->ran_code && !life->is_noted);
}

/*
 * After the last sample, leaves each file only to the life that wrote it. Of
 * several lives that ran code at a file's addresses, one at most wrote it.
 */
static bool
jit_assign_files(const struct jit_chooser *chooser, struct jit_pid *pid)
{
	const struct pmclog_part *part = chooser->context->part;
	struct jit_life *end = pid->lives + pid->life_count;
	bool ok = true;

	for (struct jit_life *life = pid->lives; ok && life < end; life++) {
		if (!is_in_doubt(life))
			continue;
		if (is_of_later_life(chooser, pid, life)) {
			ok = withdraw(pid, life, PMCIMAGE_FLAW_JIT_TOO_NEW);
			continue;
		}
		life->file->claimants++;
		life->file->sure_claimants += was_written_in(part, life);
	}
	for (struct jit_life *life = pid->lives; ok && life < end; life++) {
		const struct jit_file *file = life->file;

		if (file == NULL || life->is_noted || file->claimants == 0)
			continue;
		if (!life->ran_code)
			life->file = NULL;
		else if (file->claimants > 1 &&
		    (file->sure_claimants != 1 || !was_written_in(part, life)))
			ok = withdraw(pid, life, PMCIMAGE_FLAW_JIT_AMBIGUOUS);
	}
	return (ok);
}

static void
free_file(struct jit_file *file)
{
	free(file->reuses);
	free(file);
}

static void
jit_chooser_release(struct jit_chooser *chooser)
{
	jit_lives_release(&chooser->pids);
	HASH_RELEASE(chooser->files, free_file);
}

/*
 * Gives each sampled process that has a JIT file a second space, for that code.
 * The first function at an address holds from the start of the process, so that
 * times matter only where an address was used again.
 */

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
		ok = ok && !arena->out_of_memory;
	}
	for (size_t i = 0; ok && i < disputed.count; i++) {
		file->space = space_unmap(arena, file->space,
		    disputed.all[i].start, disputed.all[i].end);
		ok = !arena->out_of_memory;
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
		ok = !scratch.out_of_memory && !arena->out_of_memory;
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
	    chooser->context->part->in_file_order);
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
		ok = !arena->out_of_memory &&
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
			.context = &timeline->parts[i].context };
	ok = learn_lives(timeline->log, choosers);
	while (ok && (record = pmclog_reader_next(reader)) != NULL)
		if (pmclog_is_sample(record))
			ok = take_sample(timeline, &choosers[record->part],
			    record);
	for (size_t i = 0; i < timeline->part_count; i++) {
		for (struct jit_pid *pid = choosers[i].pids; ok && pid != NULL;
		     pid = pid->hh.next)
			ok = jit_assign_files(&choosers[i], pid) &&
			    place_lives(&timeline->arena, &timeline->parts[i],
				pid);
		jit_chooser_release(&choosers[i]);
	}
	free(choosers);
	return (ok);
}
