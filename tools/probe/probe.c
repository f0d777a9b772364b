/* SPDX-License-Identifier: BSD-2-Clause */
/* The ways into libpmcprobe.so: its loading, its signal, a fork and dlclose. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "critical_section.h"
#include "dlclose_lock.h"
#include "got.h"
#include "session.h"
#include "system.h"

/* Any other than a request may mean that the recorder has hung up. */
static void
take_signal(int number, siginfo_t *info, void *context)
{
	uint32_t value = info->si_code == SI_QUEUE ? info->si_value.sival_int :
						     0;
	uint32_t token = value & PROBE_TOKEN_MASK;
	struct critical_section section;

	(void)number;
	(void)context;
	critical_begin(&section);
	session_check();
	if (value - token == PROBE_START)
		session_start((struct probe_terms){ .token = token },
		    PROBE_ASKED);
	else if (value - token == PROBE_STOP)
		session_stop(token);
	critical_end(&section);
}

/* It has been reset, and so does what it would have done without the probe. */
static void
catch_marker(int number, siginfo_t *info, void *context)
{
	(void)info;
	(void)context;
	raise(number);
}

/* Only one that the program has left alone. Ignoring SIGURG is its default. */
static void
catch_signal(int number, void (*handler)(int, siginfo_t *, void *), int flags)
{
	struct sigaction old,
	    action = { .sa_sigaction = handler,
		    .sa_flags = SA_SIGINFO | flags };

	critical_signals(&action.sa_mask);
	if (sigaction(number, NULL, &old) == 0 &&
	    (old.sa_handler == SIG_DFL ||
		(old.sa_handler == SIG_IGN && number == PROBE_SIGNAL)))
		sigaction(number, &action, NULL);
}

static void
take_fork(void)
{
	struct critical_section section;

	critical_begin(&section);
	got_after_fork();
	session_after_fork();
	critical_end(&section);
}

static void
start_if_launched(char *const *environment)
{
	static const char name[] = PROBE_VARIABLE "=";
	struct probe_terms terms;
	char *at;

	while (*environment != NULL &&
	    strncmp(*environment, name, strlen(name)) != 0)
		environment++;
	if (*environment == NULL || system_is_privileged())
		return;
	terms.secret = strtoull(*environment + strlen(name), &at, 16);
	terms.token = strtoull(at, &at, 16);
	terms.rate = strtoull(at, &at, 16);
	terms.depth = strtoull(at, &at, 16);
	session_start(terms, PROBE_EXECUTED);
}

/*
 * It runs before the constructors of other libraries, and before getenv works.
 */
__attribute__((constructor)) static void
start(int argc, char **argv, char **environment)
{
	struct critical_section section;

	(void)argc;
	(void)argv;
	critical_begin(&section);
	objects_start();
	pthread_atfork(NULL, NULL, take_fork);
	catch_signal(PROBE_SIGNAL, take_signal, SA_RESTART | SA_ONSTACK);
	catch_signal(PROBE_MARKER, catch_marker, (int)SA_RESETHAND);
	if (environment != NULL)
		start_if_launched(environment);
	critical_end(&section);
}

__attribute__((visibility("default"))) int
dlclose(void *handle)
{
	static int (*_Atomic next)(void *);
	int result;

	if (next == NULL)
		next = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
	dlclose_begin();
	result = next(handle);
	dlclose_end();
	got_update(true);
	return (result);
}
