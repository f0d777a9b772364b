/* Buffers text, and writes it. */
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "outbuf.h"

#define FIRST_ROOM ((size_t)64 * 1024)

void
text_fail(struct text *text, int error)
{
	if (text->error == 0)
		text->error = error;
}

/* Some programs hand their children a pipe that does not block. */
static void
write_all(struct text *text, const char *bytes, size_t size)
{
	struct pollfd ready = { .fd = text->fd, .events = POLLOUT };

	while (size > 0 && text->error == 0) {
		ssize_t written = text->write != NULL ?
		    text->write(text->context, bytes, size) :
		    write(text->fd, bytes, size);

		if (written > 0) {
			bytes += written;
			size -= written;
		} else if (written < 0 && errno == EAGAIN) {
			poll(&ready, 1, -1);
		} else if (written == 0 || errno != EINTR) {
			text_fail(text, written == 0 ? ENOSPC : errno);
		}
	}
}

bool
text_flush(struct text *text)
{
	write_all(text, text->bytes, text->size);
	text->size = 0;
	return (text->error == 0);
}

bool
text_move(struct text *to, struct text *from)
{
	text_fail(to, from->error);
	text_flush(to);
	write_all(to, from->bytes, from->size);
	from->size = 0;
	return (to->error == 0);
}

bool
text_make_room(struct text *text, size_t size)
{
	size_t room = text->room == 0 ? FIRST_ROOM : text->room;
	char *bytes;

	if (text->fd != TEXT_IN_MEMORY)
		text_flush(text);
	if (text->error != 0)
		return (false);
	while (room != 0 && room - text->size <= size)
		room *= 2;
	if (room == text->room)
		return (true);
	if (room == 0 || (bytes = realloc(text->bytes, room)) == NULL) {
		text_fail(text, ENOMEM);
		return (false);
	}
	text->bytes = bytes;
	text->room = room;
	return (true);
}

void
text_put(struct text *text, const char *bytes, size_t size)
{
	text_put_inline(text, bytes, size);
}

void
text_puts(struct text *text, const char *string)
{
	text_put(text, string, strlen(string));
}

void
text_printf(struct text *text, const char *format, ...)
{
	va_list arguments;
	char *string;
	int length;

	va_start(arguments, format);
	length = vasprintf(&string, format, arguments);
	va_end(arguments);
	if (length < 0) {
		text_fail(text, ENOMEM);
		return;
	}
	text_put(text, string, length);
	free(string);
}

const char *
text_string(struct text *text)
{
	text_put(text, "", 1);
	return (text->error == 0 ? text->bytes : "");
}
