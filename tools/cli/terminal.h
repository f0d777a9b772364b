/* SPDX-License-Identifier: BSD-2-Clause */
/* What a terminal can do, and whether its user wants colour. */
#pragma once

#include <sys/ioctl.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Whether a descriptor is a terminal that obeys escape sequences. */
static inline bool
terminal_is_smart(int fd)
{
	const char *type = getenv("TERM");

	return (isatty(fd) && (type == NULL || strcmp(type, "dumb") != 0));
}

/* 24 rows and 80 columns, where it does not tell. */
static inline struct winsize
terminal_size(int fd)
{
	struct winsize size = { 0 };

	ioctl(fd, TIOCGWINSZ, &size);
	size.ws_row = size.ws_row > 0 ? size.ws_row : 24;
	size.ws_col = size.ws_col > 0 ? size.ws_col : 80;
	return (size);
}

static inline bool
colour_is_wanted(void)
{
	const char *no_colour = getenv("NO_COLOR");

	return (no_colour == NULL || no_colour[0] == '\0');
}
