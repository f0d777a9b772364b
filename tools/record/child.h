/* The command that a recorder launches. Calls return exit statuses. */
#ifndef RECORD_CHILD_H
#define RECORD_CHILD_H

#include "tools/cli/options.h"
#include "tools/cli/signals.h"

#include "tools/record/files/caller.h"

/* All zero is none. */
struct child {
	pid_t pid; /* 0 once it has ended */
	const char *name;
	int gate;
	int status;	      /* as a shell would give it */
	bool was_interrupted; /* by its terminal */
};

/*
 * Forks a process that waits to be released. Call it before signals are caught
 * or limits raised. If the log takes standard output, the command's goes to
 * standard error.
 */
int child_fork(struct child *, const struct words *command,
    const struct caller *, bool yields_output);

/* Lets it run the command. If that cannot be done, the status is a shell's. */
int child_release(struct child *);

/* Ends one that was not released. */
void child_cancel(struct child *);

/* If it has ended, takes its status and clears its pid. */
void child_reap(struct child *);

/* Passes on a signal that it has not got itself. */
void child_take_signal(struct child *, struct caught);

#endif
