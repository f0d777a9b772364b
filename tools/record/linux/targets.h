/* The processes that are sampled, and their children. Calls return exit
 * statuses. */
#ifndef LINUX_TARGETS_H
#define LINUX_TARGETS_H

#include "procfs.h"
#include "taps.h"

/* All zero is none. */
struct targets {
	struct table pids;
	struct table
	    former; /* of the family, if it was forgotten; orphans among them */
	bool may_repeat; /* a thread may have inherited events, and have its own
			  */
};

/* The processes that -t names. */
int targets_find(struct targets *, const struct words *specs);

int targets_add(struct targets *, int32_t pid);

static inline bool
targets_have(const struct targets *targets, int32_t pid)
{
	return (table_find(&targets->pids, &pid, sizeof(pid)) != TABLE_NO_ROW);
}

static inline int32_t
targets_pid(const struct targets *targets, uint32_t index)
{
	return (*(const int32_t *)table_key(&targets->pids, index));
}

/* Opens the events on each thread of theirs, and of their children. */
int targets_attach(struct targets *, struct taps *);

/* Has the processes forgotten, so that they can be adopted again. */
void targets_forget(struct targets *, struct tasks *, uint64_t time);

void targets_release(struct targets *);

/* Logs them and their children as they are now, or else all processes. */
void targets_adopt(const struct targets *, struct tasks *, uint64_t time,
    bool all);

#endif
