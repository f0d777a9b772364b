/* SPDX-License-Identifier: BSD-2-Clause */
/* Drives a terminal with the sequences of ECMA-48 and of xterm. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/terminal.h"
#include "tools/formats/escape.h"

#include "screen.h"

/* The alternate screen, with no cursor, and with long lines cut. */
#define ENTER "\033[?1049h\033[?25l\033[?7l"
#define LEAVE "\033[?7h\033[?25h\033[?1049l"

#define HOME "\033[H"
#define ERASE_LINE "\033[K"
#define ERASE_REST "\033[J"

#define MESSAGE_LINE 1

static void
measure(struct stat_style *stat, int fd)
{
	struct winsize size = terminal_size(fd);

	stat->columns = size.ws_col;
	stat->lines = size.ws_row;
	stat->emphasis = colour_is_wanted() ? EMPHASIS_COLOUR : EMPHASIS_BOLD;
}

void
screen_print(struct screen *screen, const struct profile *profile)
{
	bool is_plain = !terminal_is_smart(screen->out->fd);

	if (profile->labels.row_count == 0)
		return;
	if (is_plain)
		outbuf_puts(screen->out, screen->has_printed ? "\n" : "# \n");
	else
		measure(&screen->analysis->stat, screen->out->fd);
	screen->view(screen->out, profile, &screen->analysis->stat);
	outbuf_puts(screen->out, is_plain ? "---\n" : "");
	outbuf_flush(screen->out);
	screen->has_printed = true;
}

/* Standard input may be the log, so keys come from the output's terminal. */
static int
open_keys(int fd)
{
	const char *path;

	if ((fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDWR)
		return (dup(fd));
	path = ttyname(fd);
	return (path == NULL ? -1 : open(path, O_RDONLY | O_NOCTTY));
}

void
screen_enter(struct screen *screen)
{
	int fd = screen->out->fd;
	struct termios raw;

	if (tcgetattr(fd, &screen->found) != 0)
		return;
	raw = screen->found;
	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = raw.c_cc[VTIME] = 0;
	if ((screen->has_keys = (screen->keys = open_keys(fd)) >= 0))
		tcsetattr(fd, TCSANOW, &raw);
	if ((screen->is_taken = terminal_is_smart(fd)))
		outbuf_puts(screen->out, ENTER);
}

/* No line end follows the last line, which would scroll the screen. */
static void
put_lines(struct screen *screen, const char *at, size_t lines)
{
	for (size_t i = 0; i < lines; i++) {
		size_t length = strcspn(at, "\n");

		outbuf_puts(screen->out, i == 0 ? HOME : "\r\n");
		if (*at == '\0') {
			outbuf_puts(screen->out, ERASE_REST);
			break;
		}
		outbuf_puts(screen->out, ERASE_LINE);
		outbuf_put(screen->out, at, length);
		if (i == MESSAGE_LINE)
			outbuf_escape(screen->out, DIALECT_TERMINAL,
			    screen->message);
		at += length + (at[length] != '\0');
	}
}

void
screen_redraw(struct screen *screen, const struct profile *profile)
{
	struct analysis *analysis = screen->analysis;
	struct outbuf drawing = { .fd = OUTBUF_IN_MEMORY };

	measure(&analysis->stat, screen->out->fd);
	if (profile->labels.row_count == 0)
		outbuf_puts(&drawing, "Waiting for samples; q quits.\n\n");
	else
		screen->view(&drawing, profile, &analysis->stat);
	put_lines(screen, outbuf_string(&drawing), analysis->stat.lines);
	outbuf_fail(screen->out, drawing.error);
	outbuf_flush(screen->out);
	free(drawing.bytes);
}

/* It does so even if the output has failed. */
void
screen_leave(struct screen *screen)
{
	struct outbuf last = { .fd = screen->out->fd };

	if (screen->is_taken) {
		outbuf_flush(screen->out);
		outbuf_puts(&last, LEAVE);
		outbuf_flush(&last);
		free(last.bytes);
	}
	if (screen->has_keys) {
		tcsetattr(screen->out->fd, TCSANOW, &screen->found);
		close(screen->keys);
	}
	screen->is_taken = screen->has_keys = false;
}
