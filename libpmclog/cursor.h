/*
 * A cursor walks the bytes of one record, and owns every bounds check and byte
 * swap. A step past the end does nothing, yields zero and sets `overrun`, so a
 * caller takes all its fields and checks once.
 */
#ifndef LIBPMCLOG_CURSOR_H
#define LIBPMCLOG_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "compat/host.h"

struct cursor {
	uint8_t *at;
	size_t left;
	bool big_endian;
	bool overrun;
};

/* Only the put calls write, so the bytes may be constant for the others. */
static inline struct cursor
cursor_on(const void *bytes, size_t size, bool big_endian)
{
	return ((struct cursor){ (uint8_t *)bytes, size, big_endian, false });
}

/* Steps over size bytes and returns the first, or NULL if there are fewer. */
static inline uint8_t *
cursor_take(struct cursor *c, size_t size)
{
	uint8_t *bytes = c->at;

	if (size > c->left) {
		c->overrun = true;
		return (NULL);
	}
	c->at += size;
	c->left -= size;
	return (bytes);
}

static inline uint32_t
cursor_swap(const struct cursor *c, uint32_t word)
{
	if (c->big_endian == HOST_IS_LITTLE_ENDIAN)
		return (__builtin_bswap32(word));
	return (word);
}

static inline uint8_t
cursor_get8(struct cursor *c)
{
	const uint8_t *byte = cursor_take(c, 1);

	return (byte == NULL ? 0 : *byte);
}

static inline uint16_t
cursor_get16(struct cursor *c)
{
	unsigned first = cursor_get8(c), second = cursor_get8(c);

	return (c->big_endian ? first << 8 | second : second << 8 | first);
}

static inline uint32_t
cursor_get32(struct cursor *c)
{
	const uint8_t *bytes = cursor_take(c, 4);
	uint32_t word = 0;

	if (bytes != NULL)
		memcpy(&word, bytes, 4);
	return (cursor_swap(c, word));
}

/* 64 bits with the low word first, whatever the byte order. */
static inline uint64_t
cursor_get_split(struct cursor *c)
{
	uint64_t low = cursor_get32(c);

	return (low | (uint64_t)cursor_get32(c) << 32);
}

static inline uint64_t
cursor_get64(struct cursor *c)
{
	uint64_t split = cursor_get_split(c);

	return (c->big_endian ? split << 32 | split >> 32 : split);
}

static inline uint64_t
cursor_get_address(struct cursor *c, unsigned word_size)
{
	return (word_size == 8 ? cursor_get_split(c) : cursor_get32(c));
}

/* Puts size bytes, and then zeros to fill a field of the given width. */
static inline void
cursor_put_bytes(struct cursor *c, const void *bytes, size_t size, size_t width)
{
	uint8_t *field = cursor_take(c, width);

	if (field == NULL)
		return;
	memcpy(field, bytes, size);
	memset(field + size, 0, width - size);
}

static inline void
cursor_put32(struct cursor *c, uint32_t word)
{
	word = cursor_swap(c, word);
	cursor_put_bytes(c, &word, 4, 4);
}

static inline void
cursor_put_split(struct cursor *c, uint64_t value)
{
	cursor_put32(c, (uint32_t)value);
	cursor_put32(c, (uint32_t)(value >> 32));
}

static inline void
cursor_put64(struct cursor *c, uint64_t value)
{
	cursor_put_split(c, c->big_endian ? value << 32 | value >> 32 : value);
}

#endif
