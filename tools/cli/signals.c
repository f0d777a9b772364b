/* SPDX-License-Identifier: BSD-2-Clause */
/* Installs the handlers, and puts the old ones back. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "message.h"
#include "signals.h"

#define CAUGHT_MAX 16

static const int *numbers;
static struct sigaction found[CAUGHT_MAX];
static int ends[2];
static volatile sig_atomic_t ignores_ctrl_c;

/* If the pipe is full, the reader has enough to wake it. */
static void
pass_on(int number, siginfo_t *info, void *context)
{
	const char bytes[] = { (char)number,
		(char)(info->si_code == SI_USER || info->si_code == SI_QUEUE) };
	int saved = errno;

	(void)context;
	if (number == SIGINT && ignores_ctrl_c && !bytes[1])
		return;
	if (write(ends[1], bytes, sizeof(bytes)) < 0)
		errno = saved;
}

static void
install(void)
{
	const struct sigaction action = { .sa_sigaction = pass_on,
		.sa_flags = SA_RESTART | SA_SIGINFO };

	for (size_t i = 0; i < CAUGHT_MAX && numbers[i] != 0; i++) {
		sigaction(numbers[i], NULL, &found[i]);
		if (numbers[i] == SIGINT)
			ignores_ctrl_c = found[i].sa_handler == SIG_IGN;
		if (found[i].sa_handler != SIG_IGN || numbers[i] == SIGINT ||
		    numbers[i] == SIGUSR1 || numbers[i] == SIGCHLD)
			sigaction(numbers[i], &action, NULL);
	}
}

static void
restore(void)
{
	for (size_t i = 0; i < CAUGHT_MAX && numbers[i] != 0; i++)
		sigaction(numbers[i], &found[i], NULL);
}

int
signals_catch(const int *wanted)
{
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0) {
		fail(EX_OSERR, "cannot make a pipe: %s", strerror(errno));
		return (-1);
	}
	numbers = wanted;
	install();
	return (ends[0]);
}

struct caught
signals_next(void)
{
	char bytes[2];

	if (read(ends[0], bytes, sizeof(bytes)) != sizeof(bytes))
		return ((struct caught){ 0 });
	return ((struct caught){ .number = bytes[0],
	    .is_sent = bytes[1] != 0 });
}

void
signals_suffer(int number)
{
	restore();
	raise(number);
	install();
}

void
signals_release(void)
{
	restore();
	close(ends[0]);
	close(ends[1]);
}
