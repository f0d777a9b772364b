/*
 * Text on its way to a file, or gathered in memory. The first failure is kept
 * and ends the writing, so callers check once, at the end.
 */
#ifndef FORMATS_OUTBUF_H
#define FORMATS_OUTBUF_H

#include <sys/types.h>

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define TEXT_IN_MEMORY (-1)

/* Start one as { fd }, or { TEXT_IN_MEMORY }, and free its bytes at the end. */
struct text {
	int fd;
	int error; /* an errno */
	char *bytes;
	size_t size, room;
	/* If set, it is called in place of write(2), as write(context, ...). */
	ssize_t (*write)(void *context, const void *bytes, size_t size);
	void *context;
};

bool text_make_room(struct text *, size_t size);

/* Where to put up to size bytes, or NULL. text_extend() takes their end. */
static inline char *
text_reserve(struct text *out, size_t size)
{
	if (out->room - out->size <= size && !text_make_room(out, size))
		return (NULL);
	return (out->bytes + out->size);
}

static inline void
text_extend(struct text *out, const char *end)
{
	out->size = end - out->bytes;
}

static inline void
text_put_inline(struct text *out, const char *bytes, size_t size)
{
	char *at = text_reserve(out, size);

	if (at == NULL)
		return;
	memcpy(at, bytes, size);
	text_extend(out, at + size);
}

/* Quickest for a literal, whose size the compiler knows. */
#define TEXT_PUT(text, literal) \
	text_put_inline(text, "" literal, sizeof(literal) - 1)

void text_put(struct text *, const char *bytes, size_t size);
void text_puts(struct text *, const char *);
void text_printf(struct text *, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Ends a text in memory with a NUL, and returns it. After a failure, "". */
const char *text_string(struct text *);

/* Writes out what is held. Returns false if anything has failed so far. */
bool text_flush(struct text *);

/* Writes out a text that was gathered in memory, and empties it. */
bool text_move(struct text *to, struct text *from);

void text_fail(struct text *, int error);

#endif
