/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A cursor walks the bytes of a record or a section, and owns every bounds
 * check and byte swap. A step past the end does nothing, yields zero and sets
 * `overrun`, so a caller reads all its fields and checks once.
 */
#pragma once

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

/* bytes may be constant, unless cursor_put*() is called. */
static inline struct cursor
cursor_on(const void *bytes, size_t size, bool big_endian)
{
	return ((struct cursor){ .at = (uint8_t *)bytes,
	    .left = size,
	    .big_endian = big_endian });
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
	if (size > 0) /* an empty cursor may point nowhere */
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

/* A number of size bytes: 1, 2, 4 or 8. */
static inline uint64_t
cursor_get_sized(struct cursor *c, unsigned size)
{
	if (size <= 2)
		return (size == 1 ? cursor_get8(c) : cursor_get16(c));
	return (size == 4 ? cursor_get32(c) : cursor_get64(c));
}

/* DWARF's LEB128. Bits past the 64th are lost. */
static inline uint64_t
cursor_get_leb(struct cursor *c, bool is_signed)
{
	uint64_t value = 0;
	size_t shift = 0;
	uint8_t byte;

	do {
		byte = cursor_get8(c);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		shift += 7;
	} while ((byte & 0x80) != 0);
	if (is_signed && (byte & 0x40) != 0 && shift < 64)
		value |= UINT64_MAX << shift;
	return (value);
}

/* Returns an empty string if no NUL ends it. */
static inline const char *
cursor_get_string(struct cursor *c)
{
	size_t length = c->left == 0 ? 0 : strnlen((char *)c->at, c->left);
	const uint8_t *string = cursor_take(c, length + 1);

	return (string == NULL ? "" : (const char *)string);
}

/* Steps over size bytes, and returns a cursor on them alone. */
static inline struct cursor
cursor_part(struct cursor *c, uint64_t size)
{
	struct cursor part = { .at = c->at,
		.big_endian = c->big_endian,
		.overrun = true };

	if (size <= c->left) {
		part = cursor_on(c->at, size, c->big_endian);
		cursor_take(c, size);
	}
	c->overrun |= part.overrun;
	return (part);
}

/* The length that starts a part of DWARF. Its width is that of the offsets. */
static inline uint64_t
cursor_dwarf_length(struct cursor *c, unsigned *offset_size)
{
	uint64_t length = cursor_get32(c);

	*offset_size = length == UINT32_MAX ? 8 : 4;
	return (length == UINT32_MAX ? cursor_get64(c) : length);
}

/* As cursor_part(), for a DWARF unit: its length field gives offset_size. */
static inline struct cursor
cursor_dwarf_part(struct cursor *c, unsigned *offset_size)
{
	return (cursor_part(c, cursor_dwarf_length(c, offset_size)));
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
