/* SPDX-License-Identifier: BSD-2-Clause */
/* Signals as bytes on a pipe, so that a loop can wait for them with poll. */
#pragma once

#include <stdbool.h>

/*
 * Catches the signals in `numbers`, which ends with 0. A terminal's signal that
 * is ignored stays so, except for a SIGINT from kill(1), since a script's
 * background jobs all ignore that. Returns the descriptor to poll, or -1 after
 * printing an error.
 */
int signals_catch(const int *numbers);

struct caught {
	int number;   /* 0 if none is waiting */
	bool is_sent; /* by a process, and not by a terminal or the kernel */
};

struct caught signals_next(void);

/* Lets signal `number` have its default effect. */
void signals_suffer(int number);

void signals_release(void);
