/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A thread that reads the kernel's log from a pipe. It never waits for a file,
 * so the kernel gets its buffers back at once, and a process is inspected
 * moments after its exec.
 */
#pragma once

#include <pthread.h>

#include "tools/hwpmc/process.h"
#include "tools/hwpmc/record_queue.h"

/* Inspects the processes of this system, with sysctl(3). */

extern const struct inspector system_inspector;

/* All zero is one that has not started. */
struct drain {
	bool has_started;
	int fd;
	pthread_t thread;
	pthread_mutex_t lock; /* for the members below */
	pthread_cond_t was_emptied;
	struct record_queue arrived;
	bool is_stopping;
	int error; /* an errno value */
};

/* Gives hwpmc the pipe as its log, and starts. Returns a sysexits(3) status. */
int drain_start(struct drain *drain);

/*
 * Moves what has arrived to the end of `buffer`. Returns 0 or an errno value.
 */
int drain_collect(struct drain *drain, struct record_queue *buffer);

/* Takes the log from hwpmc, and discards what has not been collected. */
void drain_stop(struct drain *drain);
