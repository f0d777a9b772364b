/* Keeps a table of processes, each with a table of threads. */
#include <stdio.h>
#include <string.h>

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
	jit_watch_release(&task->jit);
	free(task);
}

static void
log_name(struct tasks *tasks, uint64_t time, const struct task *task)
{
	SCRIBE(tasks->writer, PROC_CREATE, time, task->pid, .text = task->name);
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
	SCRIBE(tasks->writer, THR_CREATE, time, task->pid, tid,
	    .text = thread->name);
}

void
tasks_fork(struct tasks *tasks, uint64_t time, struct ids parent_ids,
    struct ids ids)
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
			    regions_copy(&task->regions, &parent->regions)))
			return;
		SCRIBE(tasks->writer, PROCFORK, time, parent_ids.pid,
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
	SCRIBE(tasks->writer, THR_EXIT, time, .tid = thread->tid);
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
			SCRIBE(tasks->writer, THR_EXIT, time,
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
	set_name(task->name, name);
	task->exec = (struct exec){ .is_pending = true, .time = time };
}

void
tasks_finish_exec(struct tasks *tasks, struct task *task, uint64_t base)
{
	struct exec exec = task->exec;
	const char *path = exec.program == NULL ? "unknown" :
						  exec.program->path;

	if (!exec.is_pending)
		return;
	task->exec = (struct exec){ 0 };
	if (exec.program != NULL)
		binaries_note(&tasks->binaries, tasks->writer, exec.time,
		    exec.program);
	SCRIBE(tasks->writer, PROCEXEC, exec.time, task->pid,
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
	SCRIBE(tasks->writer, SYSEXIT, time, task->pid);
	HASH_DEL(tasks->all, task);
	free_task(task);
}

void
tasks_exit(struct tasks *tasks, uint64_t time, struct ids ids)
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
	SCRIBE(tasks->writer, MAP_OUT, time, task->pid, .end = UINT64_MAX);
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
