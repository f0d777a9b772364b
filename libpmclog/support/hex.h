/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads and writes hex digits. Each function returns their end. */
#pragma once

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "compat/host.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* As in 0x6a or 106. Returns NULL if `text` starts with no such number. */
static inline const char *
scan_hex_or_decimal(const char *text, uint32_t *number)
{
	int base = strncasecmp(text, "0x", 2) == 0 ? 16 : 10;
	char *end;
	uint64_t wide = strtoull(text, &end, base);

	*number = wide;
	return (isdigit((unsigned char)text[0]) && wide <= UINT32_MAX ? end :
									NULL);
}

/* With leading zeros. Each digit gets a byte of a word, then its character. */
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
#ifdef __SSE2__
	__m128i bytes = _mm_set_epi64x(0, (int64_t)__builtin_bswap64(value));
	__m128i digits =
	    _mm_and_si128(_mm_unpacklo_epi8(_mm_srli_epi64(bytes, 4), bytes),
		_mm_set1_epi8(0xf));
	__m128i letters = _mm_and_si128(_mm_cmpgt_epi8(digits,
					    _mm_set1_epi8(9)),
	    _mm_set1_epi8('a' - '9' - 1));

	_mm_storeu_si128((void *)at,
	    _mm_add_epi8(_mm_add_epi8(digits, _mm_set1_epi8('0')), letters));
	return (at + sizeof(digits));
#else
	return (put_hex32(put_hex32(at, value >> 32), value));
#endif
}
