/* Numbers as text, without printf. Each put_ call returns its end. */
#ifndef FORMATS_DIGITS_H
#define FORMATS_DIGITS_H

#include <stdint.h>
#include <string.h>

#include "compat/host.h"

#include "text.h"

/* No call touches more bytes than this, and a sign. */
#define DIGITS_MAX 24

/* More than an address takes, with the text between it and the next. */
#define PC_MAX 32

#define PUT(at, literal) \
	((char *)memcpy(at, literal, sizeof(literal) - 1) + sizeof(literal) - 1)

/* Eight digits at once: each gets a byte of a word, then its character. */
static inline char *
put_hex32(char *at, uint32_t value)
{
	uint64_t word = value, letters;

	word = (word | word << 16) & 0x0000ffff0000ffff;
	word = (word | word << 8) & 0x00ff00ff00ff00ff;
	word = (word | word << 4) & 0x0f0f0f0f0f0f0f0f;
	letters = (word + 0x0606060606060606) >> 4 & 0x0101010101010101;
	word += 0x3030303030303030 + letters * ('a' - '9' - 1);
	if (HOST_IS_LITTLE_ENDIAN)
		word = __builtin_bswap64(word);
	memcpy(at, &word, sizeof(word));
	return (at + sizeof(word));
}

static inline char *
put_hex64(char *at, uint64_t value)
{
	return (put_hex32(put_hex32(at, value >> 32), value));
}

/* With no leading zeros. */
static inline char *
put_hex(char *at, uint64_t value)
{
	int zeros = __builtin_clzll(value | 1) / 4;

	return (put_hex64(at, value << 4 * zeros) - zeros);
}

/* As FreeBSD's printf has %p. */
static inline void
text_address(struct text *text, uint64_t address)
{
	char *at = text_reserve(text, PC_MAX);

	if (at != NULL)
		text_extend(text, put_hex(PUT(at, "0x"), address));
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

static inline char *
put_signed(char *at, int64_t value)
{
	*at = '-';
	return (value < 0 ? put_unsigned(at + 1, -(uint64_t)value) :
			    put_unsigned(at, value));
}

#endif
