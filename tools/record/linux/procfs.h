/* What /proc shows of running processes. Any of them may exit meanwhile. */
#ifndef LINUX_PROCFS_H
#define LINUX_PROCFS_H

#include "tools/record/tasks.h"

/* A process, or a thread. */
struct running {
	int32_t id, parent;
	task_name name;
	uint64_t birth; /* on the monotonic clock */
	bool is_zombie; /* of a process, perhaps only its first thread */
	bool is_chosen; /* for the caller */
};

/* In order of id. */
struct roll {
	struct running *all; /* to free */
	size_t count;
};

/* The threads of a process, or with pid 0 all processes. Fails for no memory.
 */
bool procfs_list(struct roll *, int32_t pid);

struct running *roll_find(struct roll, int32_t id);

/* The path of its program, or "unknown". */
void procfs_program(int32_t pid, char path[SCRIBE_PATH_MAX]);

/* Logs a process with its threads and mappings, unless it is known or has
 * ended. */
void procfs_adopt(struct tasks *, uint64_t time, const struct running *);

#endif
