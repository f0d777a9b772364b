/* SPDX-License-Identifier: BSD-2-Clause */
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
outbuf_fail(struct outbuf *out, int error)
{
	if (out->error == 0)
		out->error = error;
}

/* Some programs hand their children a pipe that does not block. */
static void
write_all(struct outbuf *out, const char *bytes, size_t size)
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
			outbuf_fail(out, written == 0 ? ENOSPC : errno);
		}
	}
}

bool
outbuf_flush(struct outbuf *out)
{
	write_all(out, out->bytes, out->size);
	out->size = 0;
	return (out->error == 0);
}

bool
outbuf_move(struct outbuf *to, struct outbuf *from)
{
	outbuf_fail(to, from->error);
	outbuf_flush(to);
	write_all(to, from->bytes, from->size);
	from->size = 0;
	return (to->error == 0);
}

bool
outbuf_make_room(struct outbuf *out, size_t size)
{
	size_t room = out->room == 0 ? FIRST_ROOM : out->room;
	char *bytes;

	if (out->fd != OUTBUF_IN_MEMORY)
		outbuf_flush(out);
	if (out->error != 0)
		return (false);
	while (room != 0 && room - out->size <= size)
		room *= 2;
	if (room == out->room)
		return (true);
	if (room == 0 || (bytes = realloc(out->bytes, room)) == NULL) {
		outbuf_fail(out, ENOMEM);
		return (false);
	}
	out->bytes = bytes;
	out->room = room;
	return (true);
}

void
outbuf_put(struct outbuf *out, const char *bytes, size_t size)
{
	outbuf_put_inline(out, bytes, size);
}

void
outbuf_puts(struct outbuf *out, const char *string)
{
	outbuf_put(out, string, strlen(string));
}

void
outbuf_printf(struct outbuf *out, const char *format, ...)
{
	va_list arguments;
	char *at;

	/* It is tried in the room at hand, and again if that was too small. */
	for (size_t needed = 0; (at = outbuf_reserve(out, needed)) != NULL;) {
		int length;

		va_start(arguments, format);
		length = vsnprintf(at, out->room - out->size, format,
		    arguments);
		va_end(arguments);
		if (length < 0) {
			outbuf_fail(out, ENOMEM);
			return;
		}
		if ((needed = length) < out->room - out->size) {
			outbuf_extend(out, at + length);
			return;
		}
	}
}

const char *
outbuf_string(struct outbuf *out)
{
	outbuf_put(out, "", 1);
	return (out->error == 0 ? out->bytes : "");
}
