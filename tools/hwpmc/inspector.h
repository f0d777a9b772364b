/* What the annotator asks the running system. Tests answer in its place. */
#ifndef HWPMC_INSPECTOR_H
#define HWPMC_INSPECTOR_H

#include "tools/record/tasks.h"

/* A process as it is now, which is a little later than any record of it. */
struct process_state {
	bool has_root;			   /* the recorder may see it */
	char root[LOG_WRITER_PATH_MAX];	   /* empty for / */
	char jail[256];			   /* or NOTE_NO_JAIL */
	char program[LOG_WRITER_PATH_MAX]; /* its path on the host, or empty */
	uint64_t program_inode;		   /* or 0 */
	task_name name;
	task_name thread_name; /* of the thread that was sampled, or empty */
	uint64_t birth;	       /* on the monotonic clock */
};

struct inspector {
	/* Returns false if the process is gone. It gives no thread's name. */
	bool (*describe)(int32_t pid, struct process_state *state);

	/* Calls `take` for each executable mapping of a file, or with the
	 * kernel's pid for each of its files. It may be slow.
	 */
	void (*list_mappings)(int32_t pid,
	    void (*take)(void *context, const struct mapped *mapped),
	    void *context);

	bool (*is_alive)(int32_t pid);
};

#endif
