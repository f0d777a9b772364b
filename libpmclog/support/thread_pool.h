/* Shares numbered pieces of work among threads. */
#ifndef LIBPMCLOG_SUPPORT_THREAD_POOL_H
#define LIBPMCLOG_SUPPORT_THREAD_POOL_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "compat/host.h"
#include "pmclog.h"

#define SHARE_THREADS_MAX 64

struct share {
	bool (*work)(void *context, size_t piece);
	void *context;
	size_t count;
	atomic_size_t next;
	atomic_bool has_failed;
};

static inline void *
share_take(void *argument)
{
	struct share *share = argument;

	for (size_t piece; (piece = share->next++) < share->count;)
		if (!share->work(share->context, piece))
			share->has_failed = true;
	return (NULL);
}

/*
 * Calls work once for each piece below count, and returns whether all calls
 * returned true. The caller is one of the threads, and alone gets signals. With
 * threads 0 there is one for each CPU; where the system gives fewer, those do
 * all the work.
 */
static inline bool
parallel_for(size_t count, unsigned threads, bool (*work)(void *, size_t),
    void *context)
{
	struct share share = { .work = work,
		.context = context,
		.count = count };
	pthread_t helpers[SHARE_THREADS_MAX - 1];
	size_t started = 0;
	sigset_t all, old;

	if (threads == 0)
		threads = host_cpu_count();
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	while (started + 1 < threads && started + 1 < count &&
	    started + 1 < SHARE_THREADS_MAX &&
	    pthread_create(&helpers[started], NULL, share_take, &share) == 0)
		started++;
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	share_take(&share);
	while (started > 0)
		pthread_join(helpers[--started], NULL);
	return (!share.has_failed);
}

/*
 * Shares the blocks of a log among threads. Each thread runs the same function,
 * which takes blocks until none is left, and keeps its state on its own stack.
 */

struct worker;

/* False stops all workers, for want of memory. */
typedef bool work_function(struct worker *, void *context);

/* How many workers a log gets, at most. With jobs 0, one for each CPU. */
size_t workers_count(const struct pmclog_file *, unsigned jobs);

/* Returns when all are done, with the first error. */
struct pmclog_error workers_run(const struct pmclog_file *, size_t count,
    work_function *, void *context);

size_t worker_index(const struct worker *);

/* Stops all workers with this error, unless there was an earlier one. */
void worker_fail(struct worker *, struct pmclog_error);

/* A reader of the next block that no worker has had, or NULL. */
struct pmclog_reader *worker_next_block(struct worker *);

/*
 * For results that go in file order: waits until each earlier block has had its
 * turn, and holds the turn until the next block is taken. Call it for every
 * block or for none. Returns false if the work has stopped.
 */
bool worker_await_turn(struct worker *);

#endif
