/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The running processes and their memory maps. Any of them may exit meanwhile.
 * Each system has its own implementation.
 */
#pragma once

#include "libpmclog/support/array.h"

#include "binaries.h"
#include "tasks.h"

/* Passes each executable mapping to `take`. `fd` is from memory_map_open(). */
void maps_read(int fd, void (*take)(void *context, const struct map_entry *),
    void *context);

/*
 * False if the process of the map `fd` has exited or exec'd, or it is not a
 * map.
 */
bool maps_is_alive(int fd);

/* A process, or a thread. */
struct proc_info {
	int32_t id, parent;
	task_name name;
	uint64_t birth; /* on the monotonic clock */
	bool is_zombie; /* of a process, perhaps only its first thread */
	bool is_chosen; /* for the caller */
};

/* In order of id. */
struct proc_list {
	struct proc_info *all; /* to free */
	size_t count;
};

/* Fails if out of memory. */
bool proc_list_read(struct proc_list *procs);
bool process_catches(int32_t pid, int number);

/* Gives the user who owns the files that it makes. Fails if it has exited. */
bool process_user(int32_t pid, uid_t *user);

/* The pid by which the process knows itself. */
int32_t process_own_pid(int32_t pid);

static inline int
running_by_id(const void *left, const void *right)
{
	const struct proc_info *a = left, *b = right;

	return (COMPARE(a->id, b->id));
}

static inline struct proc_info *
proc_list_find(struct proc_list procs, int32_t id)
{
	size_t at;

	BISECT(at, 0, procs.count, procs.all[at].id < id);
	return (at < procs.count && procs.all[at].id == id ? &procs.all[at] :
							     NULL);
}
