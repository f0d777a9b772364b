/* Installs the handlers, and puts the old ones back. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "compat/array.h"

#include "signals.h"

static const int numbers[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP,
	SIGCONT, SIGWINCH };
static struct sigaction found[COUNT_OF(numbers)];
static int ends[2];

/* If the pipe is full, the reader has enough to wake it. */
static void
pass_on(int number)
{
	int saved = errno;

	if (write(ends[1], &(char){ (char)number }, 1) < 0)
		errno = saved;
}

static void
install(void)
{
	const struct sigaction action = { .sa_handler = pass_on,
		.sa_flags = SA_RESTART };

	for (size_t i = 0; i < COUNT_OF(numbers); i++) {
		sigaction(numbers[i], NULL, &found[i]);
		if (found[i].sa_handler != SIG_IGN)
			sigaction(numbers[i], &action, NULL);
	}
}

static void
restore(void)
{
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		sigaction(numbers[i], &found[i], NULL);
}

int
signals_catch(void)
{
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
		return (-1);
	install();
	return (ends[0]);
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
