/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An output buffer, for a file or in memory. It keeps the first error and then
 * stops writing, so callers check once, at the end.
 */
#pragma once

#include <sys/types.h>

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define OUTBUF_IN_MEMORY (-1)

/* Set `fd`, zero the rest, and free `bytes` at the end. */
struct outbuf {
	int fd;
	int error; /* an errno */
	char *bytes;
	size_t size, room;
	/* If set, it is called in place of write(2), as write(context, ...). */
	ssize_t (*write)(void *context, const void *bytes, size_t size);
	void *context;
};

bool outbuf_make_room(struct outbuf *out, size_t size);

/* Room for up to `size` bytes, or NULL. Pass their end to outbuf_extend(). */
static inline char *
outbuf_reserve(struct outbuf *out, size_t size)
{
	if (out->room - out->size <= size && !outbuf_make_room(out, size))
		return (NULL);
	return (out->bytes + out->size);
}

static inline void
outbuf_extend(struct outbuf *out, const char *end)
{
	out->size = end - out->bytes;
}

static inline void
outbuf_put_inline(struct outbuf *out, const char *bytes, size_t size)
{
	char *at = outbuf_reserve(out, size);

	if (at == NULL)
		return;
	memcpy(at, bytes, size);
	outbuf_extend(out, at + size);
}

/* Quickest for a literal, whose size the compiler knows. */
#define OUTBUF_PUT(text, literal) \
	outbuf_put_inline(text, "" literal, sizeof(literal) - 1)

void outbuf_put(struct outbuf *out, const char *bytes, size_t size);
void outbuf_puts(struct outbuf *out, const char *string);
void outbuf_printf(struct outbuf *out, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Ends a text in memory with a NUL, and returns it. After a failure, "". */
const char *outbuf_string(struct outbuf *out);

/* Writes out what is held. Returns false if anything has failed so far. */
bool outbuf_flush(struct outbuf *out);

/* Writes the in-memory buffer `from` to `to`, and empties it. */
bool outbuf_move(struct outbuf *to, struct outbuf *from);

void outbuf_fail(struct outbuf *out, int error);
