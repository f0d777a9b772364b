/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes UTF-8, and spells each character as a dialect needs. */
#include <stdint.h>
#include <string.h>

#include "escape.h"

#define NOT_UTF8 UINT32_MAX

struct character {
	uint32_t code;
	unsigned size; /* 1 if it is NOT_UTF8 */
};

static struct character
decode(const char *string)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const struct character invalid = { .code = NOT_UTF8, .size = 1 };
	const unsigned char *bytes = (const unsigned char *)string;
	unsigned size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
	uint32_t code = bytes[0] & 0x7f >> size;

	if (bytes[0] < 0x80)
		return ((struct character){ .code = bytes[0], .size = 1 });
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return (invalid);
	for (unsigned i = 1; i < size; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return (invalid);
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < least[size] || code > 0x10ffff || code >> 11 == 0xd800 >> 11)
		return (invalid);
	return ((struct character){ .code = code, .size = size });
}

/* Not controls, line ends, direction marks, or the two that XML forbids. */
static bool
is_printable(uint32_t code)
{
	if (code < 0xa0)
		return (code >= ' ' && code < 0x7f);
	return (code != NOT_UTF8 && !(code >= 0x2028 && code <= 0x202e) &&
	    !(code >= 0x2066 && code <= 0x2069) && code != 0xfffe &&
	    code != 0xffff);
}

static const char *
spelling(enum dialect dialect, uint32_t code)
{
	static const char *const spellings[DIALECT_JSON + 1][0x80] = {
		[DIALECT_XML] = { ['<'] = "&lt;",
		    ['>'] = "&gt;",
		    ['&'] = "&amp;",
		    ['"'] = "&quot;" },
		[DIALECT_FOLDED] = { [';'] = ":" },
		[DIALECT_WORD] = { [' '] = "\\x20" },
		[DIALECT_DOT] = { ['"'] = "\\\"",
		    ['\\'] = "\\\\",
		    ['&'] = "&amp;" },
		[DIALECT_JSON] = { ['"'] = "\\\"", ['\\'] = "\\\\" },
	};

	return (code < 0x80 ? spellings[dialect][code] : NULL);
}

static void
put_special(struct outbuf *out, enum dialect dialect, const char *bytes,
    struct character c)
{
	if (spelling(dialect, c.code) != NULL)
		outbuf_puts(out, spelling(dialect, c.code));
	else if (dialect == DIALECT_JSON)
		outbuf_printf(out, "\\u%04x",
		    c.code == NOT_UTF8 ? 0xfffd : c.code);
	else
		for (unsigned i = 0; i < c.size; i++)
			outbuf_printf(out, "%sx%02x",
			    dialect == DIALECT_DOT ? "\\\\" : "\\",
			    (unsigned char)bytes[i]);
}

static void
put_until(struct outbuf *out, enum dialect dialect, const char *at,
    const char *end)
{
	const char *plain = at;

	while (dialect != DIALECT_RAW && at < end) {
		struct character c = decode(at);

		if (!is_printable(c.code) ||
		    spelling(dialect, c.code) != NULL) {
			outbuf_put(out, plain, at - plain);
			put_special(out, dialect, at, c);
			plain = at + c.size;
		}
		at += c.size;
	}
	outbuf_put(out, plain, end - plain);
}

void
outbuf_escape(struct outbuf *out, enum dialect dialect, const char *string)
{
	put_until(out, dialect, string, string + strlen(string));
}

void
outbuf_quote(struct outbuf *out, const char *string)
{
	if (string == NULL) {
		OUTBUF_PUT(out, "null");
		return;
	}
	OUTBUF_PUT(out, "\"");
	outbuf_escape(out, DIALECT_JSON, string);
	OUTBUF_PUT(out, "\"");
}

static size_t
width_of(struct character c)
{
	if (!is_printable(c.code))
		return (c.size * strlen("\\x00"));
	return (c.code >= 0x1100 ? 2 : 1);
}

/* The end of as much as fits in *columns, which loses what that takes. */
static const char *
fit(const char *at, size_t *columns)
{
	while (*at != '\0') {
		struct character c = decode(at);

		if (width_of(c) > *columns)
			break;
		*columns -= width_of(c);
		at += c.size;
	}
	return (at);
}

void
outbuf_escape_within(struct outbuf *out, enum dialect dialect,
    const char *string, size_t columns)
{
	size_t left = columns;

	if (*fit(string, &left) == '\0') {
		outbuf_escape(out, dialect, string);
	} else if (columns >= 2) {
		left = columns - 2;
		put_until(out, dialect, string, fit(string, &left));
		outbuf_puts(out, "..");
	}
}

size_t
outbuf_escape_start(struct outbuf *out, const char *string, size_t columns)
{
	put_until(out, DIALECT_TERMINAL, string, fit(string, &columns));
	return (columns);
}

size_t
escaped_columns(const char *string)
{
	return (escaped_columns_until(string, string + strlen(string)));
}

size_t
escaped_columns_until(const char *at, const char *end)
{
	size_t columns = 0;

	while (at < end) {
		struct character c = decode(at);

		columns += width_of(c);
		at += c.size;
	}
	return (columns);
}

size_t
escaped_prefix(const char *string, size_t columns)
{
	return (fit(string, &columns) - string);
}
