/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The kernel's records on their way to the log, which gets them in order of
 * time. A thread empties the buffers, since samples with stacks would fill them
 * while the recorder reads a file.
 */
#pragma once

#include <pthread.h>

#include "buffers.h"

/* All zero is none. */
struct perf_queue {
	struct buffers *buffers;
	bool has_thread;
	pthread_t thread;
	int stop, is_filling; /* eventfds, for that thread and from it */
	pthread_mutex_t lock; /* for the buffers, and the next member */
	struct perf_records drained;
	struct perf_records waiting; /* until their time has come */
};

/* Returns a sysexits(3) status. Release `queue` in any case. */
int perf_queue_start(struct perf_queue *queue, struct buffers *buffers);

/* Waits until much is queued, or `fd` can be read. */
void perf_queue_wait(struct perf_queue *queue, int fd, int milliseconds);

/* Passes the records up to `time` to `take`. Fails if out of memory. */
bool perf_queue_deliver(struct perf_queue *queue, uint64_t time,
    void (*take)(void *context, const struct perf_record *), void *context);

void perf_queue_release(struct perf_queue *queue);
