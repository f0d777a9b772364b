/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps a table of processes, each with a table of threads. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/path.h"

#include "tasks.h"

#define LINUX_NAME_MAX 15

struct task *
tasks_find(const struct tasks *tasks, int32_t pid)
{
	struct task *task;

	HASH_FIND(hh, tasks->all, &pid, sizeof(pid), task);
	return (task);
}

struct lwp *
task_thread(const struct task *task, int32_t tid)
{
	struct lwp *thread = NULL;

	if (task != NULL)
		HASH_FIND(hh, task->threads, &tid, sizeof(tid), thread);
	return (thread);
}

static void
set_name(task_name to, const char *name)
{
	snprintf(to, sizeof(task_name), "%.19s", name);
}

void
task_name_complete(task_name name, const char *path)
{
	if (strncmp(name, path_name(path), LINUX_NAME_MAX) == 0)
		set_name(name, path_name(path));
}

static struct task *
add_task(struct tasks *tasks, int32_t pid, const char *name, uint64_t birth)
{
	struct task *task = calloc(1, sizeof(*task));

	if (!log_writer_has_memory(tasks->writer, task != NULL))
		return (NULL);
	task->pid = pid;
	task->jit.birth = birth;
	set_name(task->name, name);
	HASH_ADD(hh, tasks->all, pid, sizeof(pid), task);
	if (log_writer_has_memory(tasks->writer, HASH_ADDED(task)))
		return (task);
	free(task);
	return (NULL);
}

static struct lwp *
add_thread(struct tasks *tasks, struct task *task, int32_t tid)
{
	struct lwp *thread = calloc(1, sizeof(*thread));

	if (!log_writer_has_memory(tasks->writer, thread != NULL))
		return (NULL);
	thread->tid = tid;
	HASH_ADD(hh, task->threads, tid, sizeof(tid), thread);
	if (log_writer_has_memory(tasks->writer, HASH_ADDED(thread)))
		return (thread);
	free(thread);
	return (NULL);
}

static void
free_thread(struct lwp *thread)
{
	free(thread->sources);
	free(thread);
}

static void
free_task(struct task *task)
{
	HASH_RELEASE(task->threads, free_thread);
	regions_release(&task->regions);
	regions_release(&task->replaced);
	jit_watch_release(&task->jit);
	free(task);
}

static void
log_name(struct tasks *tasks, uint64_t time, const struct task *task)
{
	LOG_WRITE(tasks->writer, PROC_CREATE, time, task->pid,
	    .text = task->name);
}

struct task *
tasks_adopt(struct tasks *tasks, uint64_t time, int32_t pid, const char *name,
    uint64_t birth)
{
	struct task *task = add_task(tasks, pid, name, birth);

	if (task != NULL)
		log_name(tasks, time, task);
	return (task);
}

/* Only the kernel's processes, which map nothing, go by their thread's name. */
void
tasks_name_thread(struct tasks *tasks, uint64_t time, struct task *task,
    int32_t tid, const char *name)
{
	struct lwp *thread = task_thread(task, tid);

	if (thread != NULL && strcmp(thread->name, name) == 0)
		return;
	if (thread != NULL && tid == task->pid && task->regions.count == 0) {
		set_name(task->name, name);
		log_name(tasks, time, task);
	}
	if (thread == NULL && (thread = add_thread(tasks, task, tid)) == NULL)
		return;
	set_name(thread->name, name);
	LOG_WRITE(tasks->writer, THR_CREATE, time, task->pid, tid,
	    .text = thread->name);
}

void
tasks_fork(struct tasks *tasks, uint64_t time, struct task_ids parent_ids,
    struct task_ids ids)
{
	struct task *parent = tasks_find(tasks, parent_ids.pid);
	struct task *task = tasks_find(tasks, ids.pid);
	const struct lwp *creator = task_thread(parent, parent_ids.tid);

	if (task == NULL && ids.pid == ids.tid) {
		task = add_task(tasks, ids.pid,
		    parent == NULL ? "" : parent->name, time);
		if (task == NULL ||
		    !log_writer_has_memory(tasks->writer,
			parent == NULL ||
			    (regions_copy(&task->regions, &parent->regions) &&
				regions_copy(&task->replaced,
				    &parent->replaced))))
			return;
		LOG_WRITE(tasks->writer, PROCFORK, time, parent_ids.pid,
		    .child = ids.pid);
		log_name(tasks, time, task);
	}
	if (task != NULL && task_thread(task, ids.tid) == NULL)
		tasks_name_thread(tasks, time, task, ids.tid,
		    creator == NULL ? task->name : creator->name);
}

static void
end_thread(struct tasks *tasks, uint64_t time, struct task *task,
    struct lwp *thread)
{
	LOG_WRITE(tasks->writer, THR_EXIT, time, .tid = thread->tid);
	HASH_DEL(task->threads, thread);
	free_thread(thread);
}

static void
end_threads(struct tasks *tasks, uint64_t time, struct task *task,
    int32_t spared)
{
	for (const struct lwp *thread = task->threads; thread != NULL;
	     thread = thread->hh.next)
		if (thread->tid != spared)
			LOG_WRITE(tasks->writer, THR_EXIT, time,
			    .tid = thread->tid);
	HASH_RELEASE(task->threads, free_thread);
}

/* The thread that execs is left alone, under the process's id. */
void
tasks_exec(struct tasks *tasks, uint64_t time, int32_t pid, const char *name)
{
	struct task *task = tasks_find(tasks, pid);

	if (task == NULL && (task = add_task(tasks, pid, name, time)) == NULL)
		return;
	if (task->exec.program != NULL)
		tasks_finish_exec(tasks, task, 0);
	jit_watch_note(&task->jit, tasks->writer, time, pid, true);
	end_threads(tasks, time, task, pid);
	add_thread(tasks, task, pid);
	regions_release(&task->regions);
	regions_release(&task->replaced);
	set_name(task->name, name);
	task->exec = (struct pending_exec){ .is_pending = true, .time = time };
}

void
tasks_finish_exec(struct tasks *tasks, struct task *task, uint64_t base)
{
	struct pending_exec exec = task->exec;
	const char *path = exec.program == NULL ? "unknown" :
						  exec.program->path;

	if (!exec.is_pending)
		return;
	task->exec = (struct pending_exec){ 0 };
	if (exec.program != NULL)
		binaries_note(&tasks->binaries, tasks->writer, exec.time,
		    exec.program);
	LOG_WRITE(tasks->writer, PROCEXEC, exec.time, task->pid,
	    .pmcid = tasks->exec_pmcid, .text = path, .baseaddr = base,
	    .dynaddr = exec.bias);
	if (exec.unplaced.binary != NULL)
		region_note(&exec.unplaced, tasks->writer, exec.time,
		    task->pid);
	task_name_complete(task->name, path);
	log_name(tasks, exec.time, task);
	tasks_name_thread(tasks, exec.time, task, task->pid, task->name);
}

static void
end_task(struct tasks *tasks, uint64_t time, struct task *task)
{
	tasks_finish_exec(tasks, task, 0);
	jit_watch_note(&task->jit, tasks->writer, time, task->pid, true);
	end_threads(tasks, time, task, -1);
	LOG_WRITE(tasks->writer, SYSEXIT, time, task->pid);
	HASH_DEL(tasks->all, task);
	free_task(task);
}

void
tasks_exit(struct tasks *tasks, uint64_t time, struct task_ids ids)
{
	struct task *task = tasks_find(tasks, ids.pid);
	struct lwp *thread = task_thread(task, ids.tid);

	if (thread == NULL)
		return;
	if (HASH_COUNT(task->threads) > 1)
		end_thread(tasks, time, task, thread);
	else
		end_task(tasks, time, task);
}

void
tasks_note_jit_files(struct tasks *tasks, uint64_t time, bool is_last)
{
	for (struct task *task = tasks->all; task != NULL; task = task->hh.next)
		jit_watch_note(&task->jit, tasks->writer, time, task->pid,
		    is_last);
}

/* Mappings would outlast an exit. */
void
tasks_drop(struct tasks *tasks, uint64_t time, struct task *task)
{
	tasks_finish_exec(tasks, task, 0);
	LOG_WRITE(tasks->writer, MAP_OUT, time, task->pid, .end = UINT64_MAX);
	end_task(tasks, time, task);
}

void
tasks_forget(struct tasks *tasks, uint64_t time)
{
	while (tasks->all != NULL)
		tasks_drop(tasks, time, tasks->all);
}

void
tasks_release(struct tasks *tasks)
{
	HASH_RELEASE(tasks->all, free_task);
	binaries_release(&tasks->binaries);
}

/*
 * A map-in has no length or offset: it stands for a whole image. Linux reports
 * no unmapping, so a mapping is logged as gone when another takes its place.
 */

/* Programs that cannot move lie below it, and on 64 bits no others do. */
#define FIXED_BELOW 0x40000000

struct map_change {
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
bias_of(const struct region *region, const struct elf_segment *code)
{
	return (segment_bias(code, region->start, offset_of(region)));
}

/* The executable segment that it shows, or NULL. */
static const struct elf_segment *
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
	const struct elf_segment *code = layout->code;

	return (layout->code_count > 0 &&
	    offset_of(region) == page_start(code->offset) &&
	    region->end - bias_of(region, code) >= code->end &&
	    (layout->linkage == LINKED_MOVABLE ||
		(layout->linkage == LINKED_FIXED &&
		    bias_of(region, code) == 0)));
}

/* Whether the log has it there: it was only protected anew, or told twice. */
static bool
is_known(const struct map_change *change)
{
	const struct region *region = &change->region;
	const struct region *old = regions_find(&change->task->regions,
	    region->start);

	return (old != NULL && old->binary == region->binary &&
	    old->origin == region->origin && old->end >= region->end);
}

static void
log_map_out(const struct map_change *change, uint64_t start, uint64_t end)
{
	LOG_WRITE(change->writer, MAP_OUT, change->time, change->task->pid,
	    .start = start, .end = end);
}

/* No loader puts an image over a part of another, so those were unmapped. */
static void
clear_images(const struct map_change *change, const struct region *region)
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
clear_part(const struct map_change *change)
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
put_image(const struct map_change *change, uint64_t bias)
{
	struct binary *binary = change->region.binary;

	for (size_t i = 0; i < binary->layout.code_count; i++) {
		struct region region = region_of_segment(binary, i, bias);

		if (region.start >= region.end)
			continue;
		clear_images(change, &region);
		log_writer_has_memory(change->writer,
		    regions_put(&change->task->regions, region));
	}
}

static void
put_region(const struct map_change *change)
{
	log_writer_has_memory(change->writer,
	    regions_put(&change->task->regions, change->region));
}

static void
take_file(const struct map_change *change)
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
		LOG_WRITE(change->writer, MAP_IN, change->time,
		    change->task->pid, .text = region->binary->path,
		    .start = region->start,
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
take_program(const struct map_change *change)
{
	const struct region *region = &change->region;
	const struct elf_segment *code = code_of(region);
	struct pending_exec *exec = &change->task->exec;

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
take_rtld(const struct map_change *change)
{
	const struct region *region = &change->region;
	const struct elf_segment *code = code_of(region);

	tasks_finish_exec(change->tasks, change->task,
	    code != NULL ? bias_of(region, code) : region->origin);
}

/* That of a 32-bit program is another than the recorder's own. */
static void
take_vdso(const struct map_change *change)
{
	const struct region *region = &change->region;
	bool is_own = (region->start > UINT32_MAX) ==
	    (UINTPTR_MAX > UINT32_MAX);

	tasks_finish_exec(change->tasks, change->task, 0);
	log_writer_note(change->writer, change->time,
	    &(struct pmclog_note){ .kind = PMCLOG_NOTE_MAPPING,
		.pid = change->task->pid,
		.start = region->start,
		.end = region->end,
		.text = is_own ? VDSO : "[other-vdso]" });
}

static void
take_memory(const struct map_change *change)
{
	clear_part(change);
	put_region(change);
	if (change->region.is_vdso)
		take_vdso(change);
}

void
tasks_map(struct tasks *tasks, uint64_t time, struct task *task,
    const struct map_entry *mapped)
{
	struct map_change change = { .tasks = tasks,
		.writer = tasks->writer,
		.task = task,
		.time = time,
		.region = { .start = mapped->start,
		    .end = mapped->end,
		    .origin = mapped->start - mapped->offset,
		    .is_vdso = strcmp(mapped->path, VDSO) == 0 } };
	bool has_path = mapped->path[0] == '/' && mapped->path[1] != '/';
	struct binary *binary = NULL;

	if (has_path &&
	    !log_writer_has_memory(tasks->writer,
		(binary = binaries_find(&tasks->binaries, task->pid, mapped)) !=
		    NULL))
		return;
	if (!change.region.is_vdso &&
	    (binary == NULL || binary->layout.code_count == 0))
		jit_watch_memory(&task->jit, task->pid, mapped->path);
	if (binary != NULL && !binary->is_no_elf)
		change.region.binary = binary;
	if (change.region.binary == NULL) {
		take_memory(&change);
	} else if (task->exec.is_pending && task->exec.program == NULL) {
		take_program(&change);
	} else if (!is_known(&change)) {
		take_rtld(&change);
		take_file(&change);
	}
}
