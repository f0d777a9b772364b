/* SPDX-License-Identifier: BSD-2-Clause */
/* Launches the command, waits for it, and gives its status. */
#include <sys/socket.h>
#include <sys/wait.h>

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "recording.h"

static const int caught_signals[] = { SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM,
	SIGUSR1, SIGUSR2, 0 };

int
recording_open(struct recording *recording)
{
	int status = log_writer_open(&recording->writer,
	    recording->request->log, &recording->caller);

	recording->is_open = status == EX_OK;
	signal(SIGPIPE, SIG_IGN);
	if (status == EX_OK &&
	    (recording->signals = signals_catch(caught_signals)) < 0)
		status = EX_OSERR;
	return (status);
}

/* A pair of sockets holds the child back, and brings back why it failed. */

#define STATUS_CANNOT_RUN 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNALLED 128

__attribute__((noreturn)) static void
run(int gate, char *const *argv, const struct caller *caller,
    bool yields_output)
{
	int error = caller_become(caller);
	char byte;

	signal(SIGXFSZ, SIG_DFL);
	if (error == 0 && yields_output &&
	    dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		error = errno;
	if (read(gate, &byte, 1) != 1)
		_exit(STATUS_CANNOT_RUN);
	if (error == 0 && execvp(argv[0], argv) != 0)
		error = errno;
	send(gate, &error, sizeof(error), MSG_NOSIGNAL);
	_exit(STATUS_CANNOT_RUN);
}

/*
 * Forks a process that waits to be released. Call it before signals are caught
 * or limits raised. If the log takes standard output, the command's goes to
 * standard error.
 */
static int
child_fork(struct child *child, const struct words *command,
    const struct caller *caller, bool yields_output)
{
	char **argv = array_new(command->count + 1, sizeof(*argv));
	int ends[2], error;
	pid_t pid;

	if (argv == NULL)
		return (fail_memory());
	memcpy(argv, command->all, command->count * sizeof(*argv));
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
		free(argv);
		return (fail(EX_OSERR, "cannot make a socket: %s",
		    strerror(errno)));
	}
	if ((pid = fork()) == 0) {
		close(ends[0]);
		run(ends[1], argv, caller, yields_output);
	}
	error = errno;
	close(ends[1]);
	free(argv);
	if (pid < 0) {
		close(ends[0]);
		return (fail(EX_OSERR, "cannot fork: %s", strerror(error)));
	}
	*child = (struct child){ .pid = pid,
		.name = command->all[0],
		.gate = ends[0] };
	return (EX_OK);
}

int
recording_fork(struct recording *recording)
{
	const struct record_request *request = recording->request;
	int status = request->options.operands.count == 0 ?
	    EX_OK :
	    child_fork(&recording->child, &request->options.operands,
		&recording->caller, log_writer_takes_output(request->log));

	host_allow_many_files();
	return (status);
}

/* If it has ended, takes its status and clears its pid. */
static void
child_reap(struct child *child)
{
	int how;

	if (child->pid == 0 || waitpid(child->pid, &how, WNOHANG) == 0)
		return;
	child->pid = 0;
	child->status = WIFEXITED(how) ? WEXITSTATUS(how) :
					 STATUS_SIGNALLED + WTERMSIG(how);
	child->was_interrupted &= WIFSIGNALED(how) && WTERMSIG(how) == SIGINT;
}

/* Ends one that was not released. */
static void
child_cancel(struct child *child)
{
	if (child->pid == 0)
		return;
	close(child->gate);
	waitpid(child->pid, NULL, 0);
	child->pid = 0;
}

/*
 * Lets it run the command. If that cannot be done, the status is a shell's. A
 * successful exec closes the other end.
 */
static int
child_release(struct child *child)
{
	int error;

	if (child->pid == 0)
		return (EX_OK);
	if (send(child->gate, "", 1, MSG_NOSIGNAL) != 1 ||
	    recv(child->gate, &error, sizeof(error), MSG_WAITALL) !=
		sizeof(error)) {
		close(child->gate);
		return (EX_OK);
	}
	child_cancel(child);
	return (fail(error == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN,
	    "%s: cannot be run: %s", child->name, strerror(error)));
}

int
recording_begin(struct recording *recording)
{
	double seconds = recording->request->seconds;
	int status = child_release(&recording->child);

	if (status != EX_OK)
		return (status);
	recording->has_begun = true;
	recording->end = seconds > 0 ? host_seconds() + seconds : INFINITY;
	log_writer_begin(&recording->writer, recording->request->keeps_old_log);
	return (EX_OK);
}

/*
 * Passes on a signal that it has not got itself. A terminal's keys reach the
 * command too. Its hang-up may not.
 */
static void
child_take_signal(struct child *child, struct caught caught)
{
	if (child->pid != 0 && (caught.is_sent || caught.number == SIGHUP))
		kill(child->pid, caught.number);
	else if (caught.number == SIGINT)
		child->was_interrupted = true;
}

/*
 * With a command, it is the command that decides what a signal means. SIGCHLD
 * only wakes us: the command's end is seen even if that signal is lost.
 */
static void
take_signals(struct recording *recording)
{
	struct child *child = &recording->child;

	for (struct caught caught; (caught = signals_next()).number != 0;) {
		if (caught.number == SIGCHLD)
			continue;
		if (child->name != NULL)
			child_take_signal(child, caught);
		else if (caught.number != SIGUSR1 && caught.number != SIGUSR2)
			recording->is_stopped = true;
	}
	child_reap(child);
	recording->is_stopped |= child->name != NULL && child->pid == 0;
}

bool
recording_continues(struct recording *recording)
{
	take_signals(recording);
	return (log_writer_flush(&recording->writer) &&
	    !recording->is_stopped && host_seconds() < recording->end);
}

static void
wait_for_child(struct recording *recording)
{
	struct child *child = &recording->child;

	take_signals(recording);
	if (child->pid != 0 && !recording->request->options.quiet)
		note("the recording has ended; waiting for %s", child->name);
	while (child->pid != 0) {
		poll(&(struct pollfd){ .fd = recording->signals,
			 .events = POLLIN },
		    1, 1000);
		take_signals(recording);
	}
	/* A shell's loop ends only if what it ran has died of the signal. */
	if (child->was_interrupted)
		signals_suffer(SIGINT);
}

int
recording_run(const struct record_request *request,
    int (*sample)(struct recording *))
{
	struct recording recording = { .request = request };
	int status = log_writer_check(request->log), closing = EX_OK;

	if (status == EX_OK && caller_find(&recording.caller) != 0)
		status = fail(EX_USAGE,
		    "SUDO_UID and SUDO_GID must both be numeric ids");
	if (status == EX_OK)
		status = cache_start(&recording.cache, request->cache_size,
		    &recording.caller);
	if (status == EX_OK)
		status = sample(&recording);
	if (recording.is_open)
		closing = log_writer_close(&recording.writer,
		    recording.has_begun);
	if (!recording.has_begun)
		child_cancel(&recording.child);
	cache_finish(&recording.cache);
	if (recording.has_begun)
		wait_for_child(&recording);
	if (status == EX_OK)
		status = closing;
	return (status != EX_OK ? status : recording.child.status);
}
