/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The opened events: one for each thread or the system, each event and each
 * CPU.
 */
#pragma once

#include "libpmclog/support/table.h"
#include "tools/record/targets.h"

#include "buffers.h"
#include "procfs.h"

#define PERF_FD_SIDEBAND EVENTS_MAX
#define ALL_THREADS (-1)

struct perf_fd {
	int fd;
	unsigned cpu;
	unsigned event; /* its index, or PERF_FD_SIDEBAND */
};

/* Set the first three members, and zero the rest. */
struct perf_fds {
	const struct perf_events *events;
	const struct buffers *buffers;
	bool system_has_sideband; /* so threads need none of their own */
	struct table ids;	  /* a record's id -> its index in all */
	struct perf_fd *all;
	const char *failed; /* what could not be opened */
};

/*
 * Opens the events of the processes on a thread and on those that it starts, or
 * the events of the system on ALL_THREADS. Returns 0 or an errno value.
 */
int perf_fds_open(struct perf_fds *perf_fds, pid_t tid, bool waits_for_exec);

/* That which a record's id stands for, or NULL. */
const struct perf_fd *perf_fds_find(const struct perf_fds *perf_fds,
    uint64_t id);

void perf_fds_stop(const struct perf_fds *perf_fds);

/* How many samples it has lost in all; 0 if the kernel does not tell. */
uint64_t perf_fd_lost(const struct perf_fd *perf);

void perf_fds_release(struct perf_fds *perf_fds);

/*
 * Opens the events on each thread of running `targets` and of their children.
 * Returns a sysexits(3) status.
 */
int targets_attach(struct targets *targets, struct perf_fds *perf_fds);

/* Forgets the processes, so that they can be adopted again. */
void targets_forget(struct targets *targets, struct tasks *tasks,
    uint64_t time);

/* Logs them and their children as they are now, or else all processes. */
void targets_adopt(const struct targets *targets, struct tasks *tasks,
    uint64_t time, bool all);
