/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Follows processes and threads, and logs what happens to them as hwpmc would.
 * Calls come in order of time. One that repeats what is known does nothing.
 */
#pragma once

#include "tools/record/files/cache.h"

#include "jit_watch.h"

/* With its NUL, as the log has it. */
typedef char task_name[20];

/* A thread. FreeBSD's headers already have a struct thread. */
struct lwp {
	int32_t tid;
	task_name name;
	uint64_t *sources; /* for the sampler; it is freed with the thread */
	UT_hash_handle hh;
};

/* An exec's record needs the mappings that follow it. */
struct pending_exec {
	bool is_pending;
	uint64_t time;
	struct binary *program; /* once it is mapped */
	uint64_t bias;
	struct region unplaced; /* if the record cannot place the program */
};

struct task {
	int32_t pid;
	task_name name;
	struct lwp *threads;
	struct regions regions;
	struct regions
	    replaced; /* files that may live on as anonymous copies */
	struct pending_exec exec;
	struct jit_watch jit;
	UT_hash_handle hh;
};

/* Set the first three members, and zero the rest. */
struct tasks {
	struct log_writer *writer;
	uint32_t exec_pmcid;
	struct cache *cache;
	struct task *all;
	struct binaries binaries;
};

/* These two give NULL for one that is not known. */
struct task *tasks_find(const struct tasks *tasks, int32_t pid);
struct lwp *task_thread(const struct task *task, int32_t tid);

/* Logs a process that is already running. Its threads and mappings follow. */
struct task *tasks_adopt(struct tasks *tasks, uint64_t time, int32_t pid,
    const char *name, uint64_t birth);

/* A thread that is there already, or has a new name. */
void tasks_name_thread(struct tasks *tasks, uint64_t time, struct task *task,
    int32_t tid, const char *name);

struct task_ids {
	int32_t pid, tid;
};

/* A new process, or a new thread. */
void tasks_fork(struct tasks *tasks, uint64_t time, struct task_ids parent,
    struct task_ids child);
void tasks_exec(struct tasks *tasks, uint64_t time, int32_t pid,
    const char *name);
void tasks_exit(struct tasks *tasks, uint64_t time, struct task_ids ids);

/* Logs the exec that is pending, if any, with the base of its rtld. */
void tasks_finish_exec(struct tasks *tasks, struct task *task, uint64_t base);

/* Forget one or all, and log that their mappings are no longer known. */
void tasks_drop(struct tasks *tasks, uint64_t time, struct task *task);
void tasks_forget(struct tasks *tasks, uint64_t time);

/*
 * Notes the JIT files that have appeared; or at the end, all that have grown.
 */
void tasks_note_jit_files(struct tasks *tasks, uint64_t time, bool is_last);

void tasks_release(struct tasks *tasks);

/* Linux truncates a name sooner than the log does. `path` has the rest. */
void task_name_complete(task_name name, const char *path);

/*
 * Logs executable memory by the records that hwpmc would write, and by notes
 * where those would mislead.
 */

#define VDSO "[vdso]"

void tasks_map(struct tasks *tasks, uint64_t time, struct task *task,
    const struct map_entry *mapped);
