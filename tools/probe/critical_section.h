/*
 * A critical section: the program cannot interrupt its own thread, by a signal
 * handler that forks or jumps, or by a cancellation. errno is restored at the
 * end.
 */
#ifndef TOOLS_PROBE_CRITICAL_SECTION_H
#define TOOLS_PROBE_CRITICAL_SECTION_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>

struct hush {
	int error, cancel_state;
	sigset_t mask;
};

/*
 * The signals to block. A sandbox needs SIGSYS, and a stack may grow by
 * SIGSEGV.
 */
static inline void
hush_signals(sigset_t *set)
{
	sigfillset(set);
	sigdelset(set, SIGSYS);
	sigdelset(set, SIGSEGV);
	sigdelset(set, SIGBUS);
}

static inline void
hush_begin(struct hush *hush)
{
	sigset_t blocked;

	hush->error = errno;
	hush_signals(&blocked);
	pthread_sigmask(SIG_BLOCK, &blocked, &hush->mask);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &hush->cancel_state);
}

static inline void
hush_end(const struct hush *hush)
{
	pthread_setcancelstate(hush->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &hush->mask, NULL);
	errno = hush->error;
}

#endif
