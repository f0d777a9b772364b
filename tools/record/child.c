/* A pair of sockets holds the child back, and brings back why it failed. */
#include <sys/socket.h>
#include <sys/wait.h>

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"

#include "child.h"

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

int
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

void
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

void
child_cancel(struct child *child)
{
	if (child->pid == 0)
		return;
	close(child->gate);
	waitpid(child->pid, NULL, 0);
	child->pid = 0;
}

/* A successful exec closes the other end. */
int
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

/* A terminal's keys reach the command too. Its hang-up may not. */
void
child_take_signal(struct child *child, struct caught caught)
{
	if (child->pid != 0 && (caught.is_sent || caught.number == SIGHUP))
		kill(child->pid, caught.number);
	else if (caught.number == SIGINT)
		child->was_interrupted = true;
}
