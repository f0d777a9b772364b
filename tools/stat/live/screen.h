/* SPDX-License-Identifier: BSD-2-Clause */
/* Where the top view is drawn: on a terminal, or as plain lines. */
#pragma once

#include <termios.h>

#include "tools/stat/analysis.h"

/* Set the first three members, and zero the rest. */
struct screen {
	struct outbuf *out;
	struct analysis *analysis;
	write_function *view;
	char message[80]; /* for the second line */
	bool has_printed;
	bool is_taken; /* it is redrawn in place */
	bool has_keys;
	int keys; /* a descriptor */
	struct termios found;
};

/* Adds a drawing below what is there. */
void screen_print(struct screen *screen, const struct profile *profile);

/* Takes over the terminal and its keys, as far as the output has those. */
void screen_enter(struct screen *screen);

/* Draws in place, on a screen that is taken. */
void screen_redraw(struct screen *screen, const struct profile *profile);

/* Leaves the terminal as it was found. */
void screen_leave(struct screen *screen);
