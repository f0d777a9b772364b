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
text_fail(struct text *out, int error)
{
	if (out->error == 0)
		out->error = error;
}

/* Some programs hand their children a pipe that does not block. */
static void
write_all(struct text *out, const char *bytes, size_t size)
{
	struct pollfd ready = { .fd = out->fd, .events = POLLOUT };

	while (size > 0 && out->error == 0) {
		ssize_t written = out->write != NULL ?
		    out->write(out->context, bytes, size) :
		    write(out->fd, bytes, size);

		if (written > 0) {
			bytes += written;
			size -= written;
		} else if (written < 0 && errno == EAGAIN) {
			poll(&ready, 1, -1);
		} else if (written == 0 || errno != EINTR) {
			text_fail(out, written == 0 ? ENOSPC : errno);
		}
	}
}

bool
text_flush(struct text *out)
{
	write_all(out, out->bytes, out->size);
	out->size = 0;
	return (out->error == 0);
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
text_make_room(struct text *out, size_t size)
{
	size_t room = out->room == 0 ? FIRST_ROOM : out->room;
	char *bytes;

	if (out->fd != TEXT_IN_MEMORY)
		text_flush(out);
	if (out->error != 0)
		return (false);
	while (room != 0 && room - out->size <= size)
		room *= 2;
	if (room == out->room)
		return (true);
	if (room == 0 || (bytes = realloc(out->bytes, room)) == NULL) {
		text_fail(out, ENOMEM);
		return (false);
	}
	out->bytes = bytes;
	out->room = room;
	return (true);
}

void
text_put(struct text *out, const char *bytes, size_t size)
{
	text_put_inline(out, bytes, size);
}

void
text_puts(struct text *out, const char *string)
{
	text_put(out, string, strlen(string));
}

void
text_printf(struct text *out, const char *format, ...)
{
	va_list arguments;
	char *string;
	int length;

	va_start(arguments, format);
	length = vasprintf(&string, format, arguments);
	va_end(arguments);
	if (length < 0) {
		text_fail(out, ENOMEM);
		return;
	}
	text_put(out, string, length);
	free(string);
}

const char *
text_string(struct text *out)
{
	text_put(out, "", 1);
	return (out->error == 0 ? out->bytes : "");
}
