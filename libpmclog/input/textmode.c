/* SPDX-License-Identifier: BSD-2-Clause */
/* Undoes what each kind of copy does, and looks whether a header results. */
#include <string.h>

#include "libpmclog/support/bounds.h"

#include "textmode.h"

#define ADVICE "; copy it again in binary mode"
#define SPOILED "a log spoiled by a text-mode copy"
#define BY_LINE_ENDS(from, to) SPOILED " that turned " from " into " to ADVICE
#define BY_ENCODING(name) \
	SPOILED " or a shell's redirection that re-encoded it as " name ADVICE

#define BY_UTF8 BY_ENCODING("UTF-8 or ASCII")

/* What a decoder of UTF-8 puts in place of bytes that are no character. */
#define REPLACEMENT "\xef\xbf\xbd"

/* More would leave the next header's start wholly inside the record. */
#define LOST_CRS_MAX 3

/* A record with more is too unlike any that is logged. */
#define ADDED_CRS_MAX 4096

static bool
has_replacement(const uint8_t *bytes, size_t size)
{
	return (memmem(bytes, size, REPLACEMENT, strlen(REPLACEMENT)) != NULL);
}

bool
textmode_may_have_grown(const uint8_t *bytes, size_t length)
{
	return (bytes[length - 1] == '\r' || has_replacement(bytes, length) ||
	    memmem(bytes, length, "\r\n", 2) != NULL);
}

/* Damage must not pass for a text-mode copy, so the type counts too. */
static bool
is_header(const uint8_t *word)
{
	uint8_t type = word[0] == HEADER_MAGIC ? word[1] : word[2];

	return (parser_claimed_length(word, 4) > 0 && type < RECORD_TYPES);
}

/*
 * Copies `count` bytes from *at on, without each CR before an LF. `to` may be
 * NULL. It returns false if the bytes end first.
 */
static bool
undo_crlf(const uint8_t *bytes, size_t size, size_t *at, uint8_t *to,
    size_t count)
{
	for (size_t i = 0; i < count; i++, ++*at) {
		if (*at >= size || (bytes[*at] == '\r' && *at + 1 == size))
			return (false);
		*at += bytes[*at] == '\r' && bytes[*at + 1] == '\n';
		if (to != NULL)
			to[i] = bytes[*at];
	}
	return (true);
}

static enum answer
has_gained_crs(const uint8_t *bytes, size_t size, bool at_end)
{
	enum answer too_few = at_end ? ANSWER_NO : ANSWER_UNSURE;
	size_t at = 0, length;
	uint8_t word[4];

	if (!undo_crlf(bytes, size, &at, word, sizeof(word)))
		return (too_few);
	if ((length = parser_claimed_length(word, sizeof(word))) == 0)
		return (ANSWER_NO);
	if (size > length + ADDED_CRS_MAX) {
		size = length + ADDED_CRS_MAX;
		too_few = ANSWER_NO;
		at_end = false;
	}
	if (!undo_crlf(bytes, size, &at, NULL, length - sizeof(word)))
		return (too_few);
	if (at == length)
		return (ANSWER_NO);
	if (at == size && at_end)
		return (ANSWER_YES);
	if (!undo_crlf(bytes, size, &at, word, sizeof(word)))
		return (too_few);
	return (is_header(word) ? ANSWER_YES : ANSWER_NO);
}

/*
 * If a log starts that early, the record was cut short instead. A zero is more
 * likely the record's own last byte than the first of a header.
 */
static bool
has_lost_crs(const uint8_t *bytes, size_t size, size_t length)
{
	size_t feeds = 0;

	for (size_t i = 0; i + 1 < length; i++)
		feeds += bytes[i] == '\n';
	for (size_t lost = 1; lost <= MIN(feeds, LOST_CRS_MAX); lost++) {
		const uint8_t *next = bytes + length - lost;

		if (size - length + lost >= 4 && next[0] != 0 &&
		    is_header(next) && parser_find_log(next, 4, 0) != 0)
			return (true);
	}
	return (false);
}

enum answer
textmode_shifted(const uint8_t *bytes, size_t size, bool at_end,
    const char **cause)
{
	size_t length = parser_claimed_length(bytes, size);
	size_t extent = length > 0 ? length : TEXTMODE_WORD_MAX;
	enum answer answer;

	if (size < MAX(length + 4, extent) && !at_end)
		return (ANSWER_UNSURE);
	if (length > size ||
	    (length > 0 &&
		parser_claimed_length(bytes + length, size - length) > 0))
		return (ANSWER_NO);
	if (has_replacement(bytes, MIN(size, extent))) {
		*cause = BY_UTF8;
		return (ANSWER_YES);
	}
	if ((answer = has_gained_crs(bytes, size, at_end)) == ANSWER_YES)
		*cause = BY_LINE_ENDS("LF", "CR LF");
	if (answer != ANSWER_NO || !has_lost_crs(bytes, size, length))
		return (answer);
	*cause = BY_LINE_ENDS("CR LF", "LF");
	return (ANSWER_YES);
}

/*
 * A first word is ASCII but for its magic, which a code page may have mapped to
 * any character, or to a question mark.
 */
static uint8_t
byte_of(unsigned character)
{
	return (character >= 0x80 || character == '?' ? HEADER_MAGIC :
							character);
}

/* These return the length of the character at `bytes`, or 0 if it is none. */
static size_t
get_utf8(const uint8_t *bytes, size_t size, uint8_t *byte)
{
	size_t length = bytes[0] < 0x80 ? 1 : bytes[0] < 0xe0 ? 2 : 3;

	if (length > size || bytes[0] >= 0xf0 || bytes[0] == HEADER_MAGIC ||
	    (length > 1 && bytes[0] < 0xc2))
		return (0);
	for (size_t i = 1; i < length; i++)
		if (bytes[i] >> 6 != 2)
			return (0);
	*byte = byte_of(bytes[0]);
	return (length);
}

static size_t
get_utf16le(const uint8_t *bytes, size_t size, uint8_t *byte)
{
	if (size < 2)
		return (0);
	*byte = byte_of(bytes[1] << 8 | bytes[0]);
	return (2);
}

static size_t
get_utf16be(const uint8_t *bytes, size_t size, uint8_t *byte)
{
	if (size < 2)
		return (0);
	*byte = byte_of(bytes[0] << 8 | bytes[1]);
	return (2);
}

static const struct encoding {
	const char *mark; /* of the byte order; it may be missing */
	size_t (*get)(const uint8_t *bytes, size_t size, uint8_t *byte);
	const char *cause;
} encodings[] = {
	{ "\xff\xfe", get_utf16le, BY_ENCODING("UTF-16") },
	{ "\xfe\xff", get_utf16be, BY_ENCODING("UTF-16") },
	{ "\xef\xbb\xbf", get_utf8, BY_UTF8 },
};

static bool
starts_log_in(const struct encoding *encoding, const uint8_t *bytes,
    size_t size)
{
	size_t at = strlen(encoding->mark);
	uint8_t word[4];

	if (size < at || memcmp(bytes, encoding->mark, at) != 0)
		at = 0;
	for (size_t i = 0, length; i < sizeof(word); i++, at += length)
		if (at == size ||
		    (length = encoding->get(bytes + at, size - at, &word[i])) ==
			0)
			return (false);
	return (parser_find_start(word, sizeof(word)) == 0);
}

const char *
textmode_encoded(const uint8_t *bytes, size_t size)
{
	size = MIN(size, TEXTMODE_WORD_MAX);
	for (size_t i = 0; i < nitems(encodings); i++)
		if (starts_log_in(&encodings[i], bytes, size))
			return (encodings[i].cause);
	return (NULL);
}
