/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes numbers without printf. Each put_ function returns the end. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "libpmclog/support/hex.h"

#include "outbuf.h"

/* No call touches more bytes than this, and a sign. */
#define DIGITS_MAX 24

/* More than an address takes, with the text between it and the next. */
#define PC_MAX 32

#define PUT(at, literal) \
	((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* With no leading zeros. */
static inline char *
put_hex(char *at, uint64_t value)
{
	int zeros = __builtin_clzll(value | 1) / 4;

	return (put_hex64(at, value << 4 * zeros) - zeros);
}

/* As FreeBSD's printf has %p. */
static inline void
outbuf_address(struct outbuf *out, uint64_t address)
{
	char *at = outbuf_reserve(out, PC_MAX);

	if (at != NULL)
		outbuf_extend(out, put_hex(PUT(at, "0x"), address));
}

static inline char *
put_unsigned(char *at, uint64_t value)
{
	char digits[2 * DIGITS_MAX] = "", *end = digits + DIGITS_MAX,
			*first = end;

	do
		*--first = (char)('0' + value % 10);
	while ((value /= 10) != 0);
	memcpy(at, first, DIGITS_MAX);
	return (at + (end - first));
}

static inline void
outbuf_unsigned(struct outbuf *out, uint64_t value)
{
	char *at = outbuf_reserve(out, DIGITS_MAX);

	if (at != NULL)
		outbuf_extend(out, put_unsigned(at, value));
}

static inline char *
put_signed(char *at, int64_t value)
{
	*at = '-';
	return (value < 0 ? put_unsigned(at + 1, -(uint64_t)value) :
			    put_unsigned(at, value));
}

/* As printf's %.2f, which is left only the values that are hard to round. */
static inline void
outbuf_hundredths(struct outbuf *out, double value)
{
	double exact = value * 100, rounded = rint(exact);
	char *at;

	if (signbit(value) || !(exact < 1e9) || fabs(exact - rounded) > 0.499) {
		outbuf_printf(out, "%.2f", value);
	} else if ((at = outbuf_reserve(out, (size_t)2 * DIGITS_MAX)) != NULL) {
		at = put_unsigned(at, (uint64_t)rounded / 100);
		*at++ = '.';
		*at++ = (char)('0' + (uint64_t)rounded / 10 % 10);
		*at++ = (char)('0' + (uint64_t)rounded % 10);
		outbuf_extend(out, at);
	}
}
