/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * When the queue is full, records stay in the buffers, and the kernel drops and
 * counts those that do not fit. So a program never waits for the recorder.
 */
#include <sys/eventfd.h>

#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/threads/thread_pool.h"
#include "tools/cli/message.h"

#include "perf_queue.h"

/* The recorder is woken at the first. docs/limits.md states the second. */
#define DRAINED_MUCH ((size_t)8 << 20)
#define DRAINED_MAX ((size_t)128 << 20)

/* What it leaves for lack of memory is tried again by perf_queue_deliver(). */
static void *
keep_draining(void *context)
{
	struct perf_queue *queue = context;

	while (buffers_wait(queue->buffers, queue->stop)) {
		pthread_mutex_lock(&queue->lock);
		if (queue->drained.bytes < DRAINED_MAX)
			buffers_drain(queue->buffers, &queue->drained);
		if (queue->drained.bytes > DRAINED_MUCH)
			eventfd_write(queue->is_filling, 1);
		pthread_mutex_unlock(&queue->lock);
	}
	return (NULL);
}

int
perf_queue_start(struct perf_queue *queue, struct buffers *buffers)
{
	int error;

	*queue = (struct perf_queue){ .buffers = buffers,
		.stop = eventfd(0, EFD_CLOEXEC),
		.is_filling = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
		.lock = PTHREAD_MUTEX_INITIALIZER };
	error = queue->stop < 0 || queue->is_filling < 0 ?
	    errno :
	    thread_start(&queue->thread, keep_draining, queue);
	queue->has_thread = error == 0;
	return (queue->has_thread ?
		EX_OK :
		fail(EX_OSERR, "cannot start a thread: %s", strerror(error)));
}

void
perf_queue_wait(struct perf_queue *queue, int fd, int milliseconds)
{
	struct pollfd waits[] = { { .fd = fd, .events = POLLIN },
		{ .fd = queue->is_filling, .events = POLLIN } };
	eventfd_t count;

	if (poll(waits, nitems(waits), milliseconds) > 0)
		eventfd_read(queue->is_filling, &count);
}

/* The buffers are emptied too, so that no record up to now is missed. */
static bool
take_drained(struct perf_queue *queue)
{
	struct perf_records *drained = &queue->drained;
	struct perf_records *waiting = &queue->waiting;
	struct perf_record *all;
	bool ok;

	pthread_mutex_lock(&queue->lock);
	ok = buffers_drain(queue->buffers, drained);
	if ((all = array_reserve(waiting->all, &waiting->room,
		 waiting->count + drained->count, sizeof(*all))) != NULL) {
		waiting->all = all;
		for (size_t i = 0; i < drained->count; i++)
			all[waiting->count++] = drained->all[i];
		drained->count = drained->bytes = 0;
	}
	pthread_mutex_unlock(&queue->lock);
	return (ok && all != NULL);
}

static int
by_time(const void *left, const void *right)
{
	const struct perf_record *a = left, *b = right;

	return (a->time != b->time ? COMPARE(a->time, b->time) :
				     COMPARE(a->serial, b->serial));
}

bool
perf_queue_deliver(struct perf_queue *queue, uint64_t time,
    void (*take)(void *, const struct perf_record *), void *context)
{
	struct perf_records *waiting = &queue->waiting;
	size_t done = 0;

	if (!take_drained(queue))
		return (false);
	qsort(waiting->all, waiting->count, sizeof(*waiting->all), by_time);
	for (; done < waiting->count && waiting->all[done].time <= time;
	     done++) {
		take(context, &waiting->all[done]);
		free(waiting->all[done].header);
	}
	waiting->count -= done;
	memmove(waiting->all, waiting->all + done,
	    waiting->count * sizeof(*waiting->all));
	return (true);
}

static void
free_records(struct perf_records *records)
{
	for (size_t i = 0; i < records->count; i++)
		free(records->all[i].header);
	free(records->all);
}

void
perf_queue_release(struct perf_queue *queue)
{
	if (queue->buffers == NULL)
		return;
	if (queue->has_thread) {
		eventfd_write(queue->stop, 1);
		pthread_join(queue->thread, NULL);
	}
	close(queue->stop);
	close(queue->is_filling);
	free_records(&queue->drained);
	free_records(&queue->waiting);
}
