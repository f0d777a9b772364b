/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Its input and its errors are nameless files, so neither side can wait on the
 * other. Its output is a pipe, which a full disk cannot cut short unnoticed.
 */
#include <sys/wait.h>

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/support/io.h"
#include "libpmclog/support/scratch.h"

#include "program.h"

#define STREAMS 3
#define PIECE 16384
#define COMPLAINT_MAX 200

extern char **environ; /* NOLINT: FreeBSD declares it nowhere */

int
temporary_open(char path[PATH_MAX], struct outbuf *why)
{
	int fd = scratch_create(path), error = errno;

	if (fd < 0)
		outbuf_printf(why, "cannot make a file in $TMPDIR (%s): %s",
		    scratch_directory(), strerror(error));
	return (fd);
}

void
temporary_explain(struct outbuf *why, int error)
{
	outbuf_printf(why, "cannot write to $TMPDIR (%s): %s",
	    scratch_directory(), strerror(error));
}

/* A nameless file with `contents`, which may be NULL; or -1. */
static int
open_stream(const struct outbuf *contents, struct outbuf *why)
{
	char path[PATH_MAX];
	int fd = temporary_open(path, why);

	if (fd < 0)
		return (-1);
	unlink(path);
	if (contents == NULL ||
	    (io_write_all(fd, contents->bytes, contents->size) == 0 &&
		lseek(fd, 0, SEEK_SET) == 0))
		return (fd);
	temporary_explain(why, errno);
	close(fd);
	return (-1);
}

/* It reads to the end even if the text fails, so that the program can end. */
static void
read_all(int fd, struct outbuf *out)
{
	char piece[PIECE];
	ssize_t got;

	while ((got = io_read(fd, piece, sizeof(piece))) > 0)
		outbuf_put(out, piece, got);
	if (got < 0)
		outbuf_fail(out, errno);
}

/* These two return 0 or an errno value. */
static int
spawn(const char *const *argv, const int fds[STREAMS], pid_t *pid)
{
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);

	if (error != 0)
		return (error);
	for (int i = 0; i < STREAMS && error == 0; i++)
		error = posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	if (error == 0)
		error = posix_spawnp(pid, argv[0], &actions, NULL,
		    (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	return (error);
}

static int
collect(const char *const *argv, int input, int errors, struct outbuf *output,
    int *status)
{
	int ends[2], error;
	pid_t pid = -1;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return (errno);
	error = spawn(argv, (const int[]){ input, ends[1], errors }, &pid);
	close(ends[1]);
	if (error == 0)
		read_all(ends[0], output);
	close(ends[0]);
	while (error == 0 && waitpid(pid, status, 0) < 0)
		error = errno == EINTR ? 0 : errno;
	return (error);
}

/* The first line of what it said, or else how it ended. */
static void
explain(struct outbuf *why, const char *name, int status, int errors)
{
	char line[COMPLAINT_MAX + 1] = "";

	if (pread(errors, line, COMPLAINT_MAX, 0) > 0)
		outbuf_printf(why, "%s failed: %.*s", name,
		    (int)strcspn(line, "\n"), line);
	else if (WIFSIGNALED(status))
		outbuf_printf(why, "%s was ended by signal %d", name,
		    WTERMSIG(status));
	else
		outbuf_printf(why, "%s failed with status %d", name,
		    WEXITSTATUS(status));
}

static enum program_result
run_on(const char *const *argv, int input, int errors, struct outbuf *output,
    struct outbuf *why)
{
	size_t size = output->size;
	int status = 0, error = collect(argv, input, errors, output, &status);

	if (error == 0 && status == 0)
		return (PROGRAM_SUCCEEDED);
	output->size = size;
	if (error != 0)
		outbuf_printf(why, "cannot run %s: %s", argv[0],
		    strerror(error));
	else
		explain(why, argv[0], status, errors);
	return (error == ENOENT ? PROGRAM_NOT_FOUND : PROGRAM_FAILED);
}

enum program_result
program_run(const char *const *argv, const struct outbuf *input,
    struct outbuf *output, struct outbuf *why)
{
	enum program_result result = PROGRAM_NO_SCRATCH;
	int input_fd = open_stream(input, why), errors_fd;

	if (input_fd < 0)
		return (result);
	if ((errors_fd = open_stream(NULL, why)) >= 0) {
		result = run_on(argv, input_fd, errors_fd, output, why);
		close(errors_fd);
	}
	close(input_fd);
	return (result);
}
