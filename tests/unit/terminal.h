/* A command on a pseudo-terminal, and what that terminal shows. */
#pragma once

#include <sys/ioctl.h>

#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stdio.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "unit.h"

#define LINES_MAX 64
#define COLUMNS_MAX 200

/* Only a test that fails waits so long. */
#define PATIENCE_MS 60000

struct page {
	char cells[LINES_MAX][COLUMNS_MAX];
	int line, column;
};

struct terminal {
	int master, slave;
	int lines, columns;
	struct page pages[2];
	bool is_alternate, hides_cursor, cuts_lines;
	bool has_overflowed; /* the alternate page, below or to the right */
	char sequence[32];
	char attributes[256]; /* all that were set, each with its m */
};

static inline void
resize(struct terminal *terminal, int lines, int columns)
{
	struct winsize size = { terminal->lines = lines,
		terminal->columns = columns };

	terminal->pages[1] = (struct page){ .line = 0 };
	assert_int_equal(ioctl(terminal->master, TIOCSWINSZ, &size), 0);
}

static inline void
open_terminal(struct terminal *terminal)
{
	*terminal = (struct terminal){ posix_openpt(O_RDWR | O_NOCTTY) };
	if (terminal->master < 0 && getenv("CI") == NULL)
		skip();
	assert_int_equal(grantpt(terminal->master) | unlockpt(terminal->master),
	    0);
	terminal->slave = open(SOME(ptsname(terminal->master)),
	    O_RDWR | O_NOCTTY);
	assert_true(terminal->slave >= 0);
	resize(terminal, 24, 100);
}

static inline void
obey(struct terminal *terminal, const char *sequence)
{
	struct page *page = &terminal->pages[terminal->is_alternate];
	char *cell = &page->cells[page->line][page->column];
	char final = sequence[strlen(sequence) - 1];
	size_t used = strlen(terminal->attributes);

	if (strcmp(sequence, "[H") == 0)
		page->line = page->column = 0;
	else if (strcmp(sequence, "[K") == 0)
		memset(cell, 0, COLUMNS_MAX - page->column);
	else if (strcmp(sequence, "[J") == 0)
		memset(cell, 0,
		    (size_t)(LINES_MAX - page->line) * COLUMNS_MAX -
			page->column);
	else if (strncmp(sequence, "[?1049", strlen("[?1049")) == 0)
		terminal->is_alternate = final == 'h';
	else if (strncmp(sequence, "[?25", strlen("[?25")) == 0)
		terminal->hides_cursor = final == 'l';
	else if (strncmp(sequence, "[?7", strlen("[?7")) == 0)
		terminal->cuts_lines = final == 'l';
	else if (final != 'm')
		fail_msg("unknown sequence %s", sequence);
	else if (strstr(terminal->attributes, sequence) == NULL)
		snprintf(terminal->attributes + used,
		    sizeof(terminal->attributes) - used, "%s", sequence);
}

static inline void
receive(struct terminal *terminal, char byte)
{
	struct page *page = &terminal->pages[terminal->is_alternate];
	size_t length = strlen(terminal->sequence);

	if (byte == '\033' || length > 0) {
		assert_true(length + 1 < sizeof(terminal->sequence));
		terminal->sequence[length] = byte;
		if (length > 1 && byte >= '@') {
			obey(terminal, terminal->sequence + 1);
			memset(terminal->sequence, 0,
			    sizeof(terminal->sequence));
		}
	} else if (byte == '\r') {
		page->column = 0;
	} else if (byte == '\n') {
		if (++page->line == LINES_MAX) {
			memmove(page->cells, page->cells + 1,
			    sizeof(page->cells) - COLUMNS_MAX);
			memset(page->cells[--page->line], 0, COLUMNS_MAX);
		}
	} else if (page->column + 1 < COLUMNS_MAX) {
		page->cells[page->line][page->column++] = byte;
	}
	terminal->has_overflowed |= terminal->is_alternate &&
	    (page->line >= terminal->lines || page->column > terminal->columns);
}

/* The visible page, with a line end after each line. */
static inline const char *
shown(const struct terminal *terminal)
{
	static char text[LINES_MAX * (COLUMNS_MAX + 1) + 1];
	char *at = text;

	for (int i = 0; i < LINES_MAX; i++)
		at += sprintf(at, "%.*s\n", COLUMNS_MAX,
		    terminal->pages[terminal->is_alternate].cells[i]);
	return (text);
}

/* Takes a byte, or returns false if none comes in time. */
static inline bool
take_output(struct terminal *terminal, int milliseconds)
{
	char byte;

	if (poll(&(struct pollfd){ terminal->master, POLLIN }, 1,
		milliseconds) != 1 ||
	    read(terminal->master, &byte, 1) != 1)
		return (false);
	receive(terminal, byte);
	return (true);
}

/* Waits until the terminal shows a text. */
static inline void
await(struct terminal *terminal, const char *text)
{
	time_t end = time(NULL) + PATIENCE_MS / 1000;

	while (strstr(shown(terminal), text) == NULL)
		if (!take_output(terminal, PATIENCE_MS) || time(NULL) > end)
			fail_msg("no '%s' in:\n%s", text, shown(terminal));
}

static inline void
type(const struct terminal *terminal, const char *keys)
{
	assert_int_equal(write(terminal->master, keys, strlen(keys)),
	    strlen(keys));
}
