/* Signals as bytes on a pipe, so that a loop can wait for them with poll. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

#include <stdbool.h>

/*
 * Catches these, up to a 0. One that a terminal can send stays ignored if it
 * is, but for a SIGINT from kill(1), since a script's background jobs all
 * ignore that. Returns the descriptor to wait on; or reports why not, and
 * returns -1.
 */
int signals_catch(const int *numbers);

struct caught {
	int number;   /* 0 if none is waiting */
	bool is_sent; /* by a process, and not by a terminal or the kernel */
};

struct caught signals_next(void);

/* Lets one have the effect that it would have had. */
void signals_suffer(int number);

void signals_release(void);

#endif
