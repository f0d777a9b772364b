/* A child process, and what it writes. */
#pragma once

#include <sys/wait.h>

#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

#include "unit.h"

static char output[4096];

/* Forks. In the child, which gets 0, all output goes to a pipe. */
static inline pid_t
start_child(int *from)
{
	int ends[2];
	pid_t child;

	assert_int_equal(pipe(ends), 0);
	if ((child = fork()) == 0) {
		dup2(ends[1], STDOUT_FILENO);
		dup2(ends[1], STDERR_FILENO);
		alarm(60);
	}
	close(ends[1]);
	*from = ends[0];
	return (child);
}

static inline int
finish_child(pid_t child, int from)
{
	FILE *file = SOME(fdopen(from, "r"));
	int status;

	output[fread(output, 1, sizeof(output) - 1, file)] = '\0';
	fclose(file);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_true(WIFEXITED(status));
	return (WEXITSTATUS(status));
}
