/*
 * The recorder is mostly interrupted too, and then writes its last buffers. So
 * the input is cut off only after a while, or at a second interrupt.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "tools/cli/message.h"

#include "interrupt.h"

#define GRACE_SECONDS 2

static volatile sig_atomic_t is_interrupted;

static void
wind_down(int number)
{
	int saved = errno, nothing;

	if (number == SIGINT && !is_interrupted) {
		is_interrupted = true;
		alarm(GRACE_SECONDS);
	} else if ((nothing = open("/dev/null", O_RDONLY)) >= 0) {
		dup2(nothing, STDIN_FILENO);
		close(nothing);
	}
	errno = saved;
}

int
input_open_until_interrupt(struct input *input, const struct options *options)
{
	const struct sigaction action = { .sa_handler = wind_down };
	struct sigaction interrupt, timer;
	int status;

	sigaction(SIGINT, NULL, &interrupt);
	if (interrupt.sa_handler == SIG_IGN)
		return (input_open(input, "-", options));
	sigaction(SIGALRM, &action, &timer);
	sigaction(SIGINT, &action, NULL);
	status = input_open(input, "-", options);
	sigaction(SIGINT, &interrupt, NULL);
	if (is_interrupted)
		alarm(0);
	sigaction(SIGALRM, &timer, NULL);
	if (is_interrupted && status == EX_OK)
		warning(
		    "%s: was interrupted, so the end of the log may be missing",
		    input->name);
	return (status);
}
