/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The wire format of Protocol Buffers, as far as a writer needs it. A library
 * for that would add a code generator to the build.
 */
#pragma once

#include <stdint.h>

#include "tools/formats/outbuf.h"

#define VARINT_MAX 10

static inline void
proto_varint(struct outbuf *out, uint64_t value)
{
	char *at = outbuf_reserve(out, VARINT_MAX);

	if (at == NULL)
		return;
	for (; value >= 0x80; value >>= 7)
		*at++ = (char)(value | 0x80);
	*at++ = (char)value;
	outbuf_extend(out, at);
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
