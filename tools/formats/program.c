/*
 * Its three streams are nameless files, so neither side can wait on the other.
 */
#include <sys/wait.h>

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

#include "libpmclog/io.h"
#include "libpmclog/scratch.h"

#include "program.h"

#define STREAMS 3
#define PIECE 16384
#define COMPLAINT_MAX 200

extern char **environ; /* NOLINT: FreeBSD declares it nowhere */

int
temporary_open(char path[PATH_MAX], struct text *why)
{
	int fd = scratch_create(path);

	if (fd < 0)
		text_printf(why, "cannot make a file in $TMPDIR: %s",
		    strerror(errno));
	return (fd);
}

static void
read_all(int fd, struct text *text)
{
	off_t offset = 0;
	ssize_t got;
	char *at;

	while ((at = text_reserve(text, PIECE)) != NULL &&
	    (got = pread(fd, at, PIECE, offset)) != 0) {
		if (got < 0) {
			text_fail(text, errno);
			return;
		}
		text_extend(text, at + got);
		offset += got;
	}
}

/* These two return 0 or an errno value. */
static int
fill(int fd, const struct text *input)
{
	if (input != NULL &&
	    (io_write_all(fd, input->bytes, input->size) != 0 ||
		lseek(fd, 0, SEEK_SET) != 0))
		return (errno);
	return (0);
}

static int
spawn(const char *const *argv, const int fds[STREAMS], int *status)
{
	posix_spawn_file_actions_t actions;
	int error = posix_spawn_file_actions_init(&actions);
	pid_t pid;

	if (error != 0)
		return (error);
	for (int i = 0; i < STREAMS && error == 0; i++)
		error = posix_spawn_file_actions_adddup2(&actions, fds[i], i);
	if (error == 0)
		error = posix_spawnp(&pid, argv[0], &actions, NULL,
		    (char *const *)argv, environ);
	posix_spawn_file_actions_destroy(&actions);
	while (error == 0 && waitpid(pid, status, 0) < 0)
		error = errno == EINTR ? 0 : errno;
	return (error);
}

/* The first line of what it said, or else how it ended. */
static void
explain(struct text *why, const char *name, int status, int errors)
{
	char line[COMPLAINT_MAX + 1] = "";

	if (pread(errors, line, COMPLAINT_MAX, 0) > 0)
		text_printf(why, "%s failed: %.*s", name,
		    (int)strcspn(line, "\n"), line);
	else if (WIFSIGNALED(status))
		text_printf(why, "%s was ended by signal %d", name,
		    WTERMSIG(status));
	else
		text_printf(why, "%s failed with status %d", name,
		    WEXITSTATUS(status));
}

static bool
run_on(const char *const *argv, const int fds[STREAMS],
    const struct text *input, struct text *output, struct text *why)
{
	int status = 0, error = fill(fds[STDIN_FILENO], input);

	if (error == 0)
		error = spawn(argv, fds, &status);
	if (error != 0)
		text_printf(why, "cannot run %s: %s", argv[0], strerror(error));
	else if (status != 0)
		explain(why, argv[0], status, fds[STDERR_FILENO]);
	else
		read_all(fds[STDOUT_FILENO], output);
	return (error == 0 && status == 0);
}

bool
program_run(const char *const *argv, const struct text *input,
    struct text *output, struct text *why)
{
	int fds[STREAMS], count = 0;
	char path[PATH_MAX];
	bool ok;

	while (count < STREAMS &&
	    (fds[count] = temporary_open(path, why)) >= 0) {
		unlink(path);
		count++;
	}
	ok = count == STREAMS && run_on(argv, fds, input, output, why);
	while (count > 0)
		close(fds[--count]);
	return (ok);
}
