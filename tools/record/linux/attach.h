/* Sampling processes that are running already. */
#ifndef LINUX_ATTACH_H
#define LINUX_ATTACH_H

#include "tools/record/targets.h"

#include "procfs.h"
#include "perf_fds.h"

/*
 * Opens the events on each thread of theirs, and of their children. Returns an
 * exit status.
 */
int targets_attach(struct targets *, struct taps *);

/* Has the processes forgotten, so that they can be adopted again. */
void targets_forget(struct targets *, struct tasks *, uint64_t time);

/* Logs them and their children as they are now, or else all processes. */
void targets_adopt(const struct targets *, struct tasks *, uint64_t time,
    bool all);

#endif
