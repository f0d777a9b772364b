/*
 * The opened events: one for each thread or the system, each event and each
 * CPU.
 */
#ifndef TOOLS_RECORD_LINUX_PERF_FDS_H
#define TOOLS_RECORD_LINUX_PERF_FDS_H

#include "libpmclog/support/table.h"

#include "buffers.h"
#include "procfs.h"
#include "tools/record/targets.h"

#define TAP_NEWS EVENTS_MAX
#define ALL_THREADS (-1)

struct tap {
	int fd;
	unsigned cpu;
	unsigned event; /* its index, or TAP_NEWS */
};

/* Set the first three members, and zero the rest. */
struct taps {
	const struct events *events;
	const struct buffers *buffers;
	bool system_has_news; /* so threads need none of their own */
	struct table ids;     /* a record's id -> its index in all */
	struct tap *all;
	const char *failed; /* what could not be opened */
};

/*
 * Opens the events of the processes on a thread and on those that it starts, or
 * the events of the system on ALL_THREADS. Returns 0 or an errno value.
 */
int taps_open(struct taps *taps, pid_t tid, bool waits_for_exec);

/* That which a record's id stands for, or NULL. */
const struct tap *taps_find(const struct taps *taps, uint64_t id);

void taps_stop(const struct taps *taps);

/* How many samples it has lost in all; 0 if the kernel does not tell. */
uint64_t tap_lost(const struct tap *tap);

void taps_release(struct taps *taps);


/*
 * Opens the events on each thread of running `targets` and of their children.
 * Returns a sysexits(3) status.
 */
int targets_attach(struct targets *targets, struct taps *taps);

/* Forgets the processes, so that they can be adopted again. */
void targets_forget(struct targets *targets, struct tasks *tasks,
    uint64_t time);

/* Logs them and their children as they are now, or else all processes. */
void targets_adopt(const struct targets *targets, struct tasks *tasks,
    uint64_t time, bool all);

#endif
