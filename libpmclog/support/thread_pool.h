/* Shares numbered pieces of work among threads. */
#ifndef LIBPMCLOG_SUPPORT_THREAD_POOL_H
#define LIBPMCLOG_SUPPORT_THREAD_POOL_H

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

#include "compat/host.h"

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
share_out(size_t count, unsigned threads, bool (*work)(void *, size_t),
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

#endif
