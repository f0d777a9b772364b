/* The ways into libpmcprobe.so: its loading, its signal, a fork and dlclose. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "critical_section.h"
#include "dlclose_lock.h"
#include "session.h"
#include "slots.h"
#include "system.h"

/* Any other than a request may mean that the recorder has hung up. */
static void
take_signal(int number, siginfo_t *info, void *context)
{
	uint32_t value = info->si_code == SI_QUEUE ? info->si_value.sival_int :
						     0;
	uint32_t token = value & PROBE_TOKEN_MASK;
	struct hush hush;

	(void)number;
	(void)context;
	hush_begin(&hush);
	session_review();
	if (value - token == PROBE_START)
		session_start((struct probe_terms){ .token = token },
		    PROBE_ASKED);
	else if (value - token == PROBE_STOP)
		session_stop(token);
	hush_end(&hush);
}

/* It has been reset, and so does what it would have done without the probe. */
static void
take_badge(int number, siginfo_t *info, void *context)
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

	hush_signals(&action.sa_mask);
	if (sigaction(number, NULL, &old) == 0 &&
	    (old.sa_handler == SIG_DFL ||
		(old.sa_handler == SIG_IGN && number == PROBE_SIGNAL)))
		sigaction(number, &action, NULL);
}

static void
take_fork(void)
{
	struct hush hush;

	hush_begin(&hush);
	slots_after_fork();
	session_after_fork();
	hush_end(&hush);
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
	struct hush hush;

	(void)argc;
	(void)argv;
	hush_begin(&hush);
	objects_start();
	pthread_atfork(NULL, NULL, take_fork);
	catch_signal(PROBE_SIGNAL, take_signal, SA_RESTART | SA_ONSTACK);
	catch_signal(PROBE_BADGE, take_badge, (int)SA_RESETHAND);
	if (environment != NULL)
		start_if_launched(environment);
	hush_end(&hush);
}

__attribute__((visibility("default"))) int
dlclose(void *handle)
{
	static int (*_Atomic next)(void *);
	int result;

	if (next == NULL)
		next = (int (*)(void *))dlsym(RTLD_NEXT, "dlclose");
	gate_begin_closing();
	result = next(handle);
	gate_end_closing();
	slots_settle(true);
	return (result);
}
