/*
 * A map-in has no length or offset: it stands for a whole image. Linux reports
 * no unmapping, so a mapping is logged as gone when another takes its place.
 */
#include <unistd.h>

#include "mappings.h"

/* Programs that cannot move lie below it, and on 64 bits no others do. */
#define FIXED_BELOW 0x40000000

struct change {
	struct tasks *tasks;
	struct log_writer *writer;
	struct task *task;
	uint64_t time;
	struct region region;
};

static uint64_t
page_start(uint64_t address)
{
	return (address & ~(uint64_t)(getpagesize() - 1));
}

static uint64_t
offset_of(const struct region *region)
{
	return (region->start - region->origin);
}

static uint64_t
bias_of(const struct region *region, const struct segment *code)
{
	return (segment_bias(code, region->start, offset_of(region)));
}

/* The executable segment that it shows, or NULL. */
static const struct segment *
code_of(const struct region *region)
{
	return (elf_layout_code_in(&region->binary->layout, offset_of(region),
	    region->end - region->start));
}

/* Whether it starts an image in the way that a map-in implies. */
static bool
starts_image(const struct region *region)
{
	const struct elf_layout *layout = &region->binary->layout;
	const struct segment *code = layout->code;

	return (layout->code_count > 0 &&
	    offset_of(region) == page_start(code->offset) &&
	    region->end - bias_of(region, code) >= code->end &&
	    (layout->linkage == LINKED_MOVABLE ||
		(layout->linkage == LINKED_FIXED &&
		    bias_of(region, code) == 0)));
}

/* Whether the log has it there: it was only protected anew, or told twice. */
static bool
is_known(const struct change *change)
{
	const struct region *region = &change->region;
	const struct region *old = regions_find(&change->task->regions,
	    region->start);

	return (old != NULL && old->binary == region->binary &&
	    old->origin == region->origin && old->end >= region->end);
}

static void
log_map_out(const struct change *change, uint64_t start, uint64_t end)
{
	SCRIBE(change->writer, MAP_OUT, change->time, change->task->pid,
	    .start = start, .end = end);
}

/* No loader puts an image over a part of another, so those were unmapped. */
static void
clear_images(const struct change *change, const struct region *region)
{
	struct regions *regions = &change->task->regions;
	uint64_t pc = region->start;
	struct region *old;

	while ((old = regions_from(regions, pc)) != NULL &&
	    old->start < region->end) {
		pc = old->end;
		if (old->binary == NULL)
			continue;
		log_map_out(change, old->start, old->end);
		regions_remove(regions, old);
	}
}

/* A ring forgets a mapping whose start is gone, so a tail is logged anew. */
static void
clear_part(const struct change *change)
{
	const struct regions *regions = &change->task->regions;
	const struct region *region = &change->region, *old;
	struct region tail = { 0 };
	bool hits_file = false;

	for (uint64_t pc = region->start;
	     (old = regions_from(regions, pc)) != NULL &&
	     old->start < region->end;
	     pc = old->end) {
		hits_file |= old->binary != NULL;
		if (old->start >= region->start && old->end > region->end)
			tail = *old;
	}
	if (hits_file)
		log_map_out(change, region->start, region->end);
	if (tail.binary == NULL)
		return;
	tail.start = region->end;
	binaries_note(&change->tasks->binaries, change->writer, change->time,
	    tail.binary);
	region_note(&tail, change->writer, change->time, change->task->pid);
}

/* A reader maps all executable segments at once, so they are known from now. */
static void
put_image(const struct change *change, uint64_t bias)
{
	struct binary *binary = change->region.binary;

	for (size_t i = 0; i < binary->layout.code_count; i++) {
		const struct segment *code = &binary->layout.code[i];
		struct region region = { .start = page_start(bias +
					     code->start),
			.end = page_start(bias + code->end + getpagesize() - 1),
			.origin = bias + code->start - code->offset,
			.binary = binary };

		if (region.start >= region.end)
			continue;
		clear_images(change, &region);
		log_writer_has_memory(change->writer,
		    regions_put(&change->task->regions, region));
	}
}

static void
put_region(const struct change *change)
{
	log_writer_has_memory(change->writer,
	    regions_put(&change->task->regions, change->region));
}

static void
take_file(const struct change *change)
{
	const struct region *region = &change->region;
	bool is_image = starts_image(region);

	if (is_image)
		put_image(change, bias_of(region, region->binary->layout.code));
	else
		clear_part(change);
	binaries_note(&change->tasks->binaries, change->writer, change->time,
	    region->binary);
	if (is_image) {
		SCRIBE(change->writer, MAP_IN, change->time, change->task->pid,
		    .text = region->binary->path, .start = region->start,
		    .page_shift = __builtin_ctz(getpagesize()));
		return;
	}
	region_note(region, change->writer, change->time, change->task->pid);
	put_region(change);
}

/*
 * A program that is gone has no headers to tell its bias. A note makes up for
 * it.
 */
static void
take_program(const struct change *change)
{
	const struct region *region = &change->region;
	const struct segment *code = code_of(region);
	struct exec *exec = &change->task->exec;

	exec->program = region->binary;
	if (code == NULL) {
		exec->bias = region->start < FIXED_BELOW ? 0 : region->origin;
		exec->unplaced = *region;
		put_region(change);
		return;
	}
	put_image(change, exec->bias = bias_of(region, code));
	if (region->binary->layout.interpreter == NULL)
		tasks_finish_exec(change->tasks, change->task, 0);
}

/* The kernel maps the program, then its rtld, and then the vdso. */
static void
take_rtld(const struct change *change)
{
	const struct region *region = &change->region;
	const struct segment *code = code_of(region);

	tasks_finish_exec(change->tasks, change->task,
	    code != NULL ? bias_of(region, code) : region->origin);
}

/* That of a 32-bit program is another than the recorder's own. */
static void
take_vdso(const struct change *change)
{
	const struct region *region = &change->region;
	bool is_own = (region->start > UINT32_MAX) ==
	    (UINTPTR_MAX > UINT32_MAX);

	tasks_finish_exec(change->tasks, change->task, 0);
	log_writer_note(change->writer, change->time,
	    &(struct note){ .kind = NOTE_MAPPING,
		.pid = change->task->pid,
		.start = region->start,
		.end = region->end,
		.text = is_own ? VDSO : "[other-vdso]" });
}

static void
take_memory(const struct change *change, const char *path)
{
	clear_part(change);
	put_region(change);
	if (strcmp(path, VDSO) == 0)
		take_vdso(change);
}

void
mappings_take(struct tasks *tasks, uint64_t time, struct task *task,
    const struct mapped *mapped)
{
	struct change change = { .tasks = tasks,
		.writer = tasks->writer,
		.task = task,
		.time = time,
		.region = { .start = mapped->start,
		    .end = mapped->end,
		    .origin = mapped->start - mapped->offset } };
	bool has_path = mapped->path[0] == '/' && mapped->path[1] != '/';
	struct binary *binary = NULL;

	if (has_path &&
	    !log_writer_has_memory(tasks->writer,
		(binary = binaries_find(&tasks->binaries, task->pid, mapped)) !=
		    NULL))
		return;
	if (strcmp(mapped->path, VDSO) != 0 &&
	    (binary == NULL || binary->layout.code_count == 0))
		jit_watch_memory(&task->jit, task->pid, mapped->path);
	if (binary != NULL && !binary->is_no_elf)
		change.region.binary = binary;
	if (change.region.binary == NULL) {
		take_memory(&change, mapped->path);
	} else if (task->exec.is_pending && task->exec.program == NULL) {
		take_program(&change);
	} else if (!is_known(&change)) {
		take_rtld(&change);
		take_file(&change);
	}
}
