/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes strings from logs and binaries so that they stay text, whatever they
 * hold.
 */
#pragma once

#include "outbuf.h"

enum dialect {
	DIALECT_RAW,
	DIALECT_TERMINAL, /* \xNN for controls and what is not UTF-8 */
	DIALECT_XML,	  /* the same, and entities */
	DIALECT_FOLDED,	  /* the same as for a terminal, and : for ; */
	DIALECT_WORD,	  /* the same as for a terminal, and \x20 for a blank */
	DIALECT_DOT,	  /* the same as for a terminal, in a quoted label */
	DIALECT_JSON	  /* inside quotes; U+FFFD for what is not UTF-8 */
};

void outbuf_escape(struct outbuf *out, enum dialect dialect,
    const char *string);

/* As a string of JSON, with its quotes. NULL is null. */
void outbuf_quote(struct outbuf *out, const char *string);

/* As outbuf_escape(), but truncates to `columns`, ending in "..". */
void outbuf_escape_within(struct outbuf *out, enum dialect dialect,
    const char *string, size_t columns);

/* As much as fits, for a terminal. Returns the columns that are left. */
size_t outbuf_escape_start(struct outbuf *out, const char *string,
    size_t columns);

/* How wide a string shows. A character that may be wide counts twice. */
size_t escaped_columns(const char *string);

/* The same for the part from `at` until `end`. */
size_t escaped_columns_until(const char *at, const char *end);

/* The size in bytes of as much of `string` as fits in `columns`. */
size_t escaped_prefix(const char *string, size_t columns);
