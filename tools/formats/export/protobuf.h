/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The wire format of Protocol Buffers, as far as a writer needs it. A library
 * for that would add a code generator to the build.
 */
#pragma once

#include <stdint.h>

#include "tools/formats/outbuf.h"

#define VARINT_MAX 10

static inline char *
put_varint(char *at, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	return (at);
}

static inline void
proto_varint(struct outbuf *out, uint64_t value)
{
	char *at = outbuf_reserve(out, VARINT_MAX);

	if (at != NULL)
		outbuf_extend(out, put_varint(at, value));
}

/* A zero is what a missing field means. */
static inline void
proto_number(struct outbuf *out, unsigned field, uint64_t value)
{
	if (value == 0)
		return;
	proto_varint(out, field << 3);
	proto_varint(out, value);
}

static inline void
proto_bytes(struct outbuf *out, unsigned field, const char *bytes, size_t size)
{
	proto_varint(out, field << 3 | 2);
	proto_varint(out, size);
	if (size > 0)
		outbuf_put(out, bytes, size);
}

/* Writes a message or packed numbers that are in memory, and empties that. */
static inline void
proto_nest(struct outbuf *out, unsigned field, struct outbuf *inner)
{
	outbuf_fail(out, inner->error);
	proto_bytes(out, field, inner->bytes, inner->size);
	inner->size = 0;
}

/*
 * A message of up to 8 numbers, as its fields from 1 on. `field` is below 16.
 */
static inline void
proto_numbers(struct outbuf *out, unsigned field, const uint64_t *values,
    size_t count)
{
	char *head = outbuf_reserve(out, 2 + count * (1 + VARINT_MAX)), *at;

	if (head == NULL)
		return;
	at = head + 2;
	for (size_t i = 0; i < count; i++)
		if (values[i] != 0)
			at = put_varint(put_varint(at, (1 + i) << 3),
			    values[i]);
	head[0] = (char)(field << 3 | 2);
	head[1] = (char)(at - head - 2);
	outbuf_extend(out, at);
}

/* A repeated number. */
static inline void
proto_packed(struct outbuf *out, unsigned field, const uint64_t *values,
    size_t count)
{
	char *at = outbuf_reserve(out, (2 + count) * VARINT_MAX);
	size_t size = 0;

	if (at == NULL)
		return;
	for (size_t i = 0; i < count; i++)
		size += (70 - __builtin_clzll(values[i] | 1)) / 7;
	at = put_varint(put_varint(at, field << 3 | 2), size);
	for (size_t i = 0; i < count; i++)
		at = put_varint(at, values[i]);
	outbuf_extend(out, at);
}
