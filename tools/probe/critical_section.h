/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A critical section: the program cannot interrupt its own thread, by a signal
 * handler that forks or jumps, or by a cancellation. errno is restored at the
 * end.
 */
#pragma once

#include <errno.h>
#include <pthread.h>
#include <signal.h>

struct critical_section {
	int error, cancel_state;
	sigset_t mask;
};

/*
 * The signals to block. A sandbox needs SIGSYS, and a stack may grow by
 * SIGSEGV.
 */
static inline void
critical_signals(sigset_t *set)
{
	sigfillset(set);
	sigdelset(set, SIGSYS);
	sigdelset(set, SIGSEGV);
	sigdelset(set, SIGBUS);
}

static inline void
critical_begin(struct critical_section *section)
{
	sigset_t blocked;

	section->error = errno;
	critical_signals(&blocked);
	pthread_sigmask(SIG_BLOCK, &blocked, &section->mask);
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &section->cancel_state);
}

static inline void
critical_end(const struct critical_section *section)
{
	pthread_setcancelstate(section->cancel_state, NULL);
	pthread_sigmask(SIG_SETMASK, &section->mask, NULL);
	errno = section->error;
}
