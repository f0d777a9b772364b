/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Recognizes a log that was copied as if it were text. A cause is the detail of
 * an error, and starts with "a log".
 */
#pragma once

#include "libpmclog/wire/parser.h"

/* The most bytes that textmode_encoded() looks at. */
#define TEXTMODE_WORD_MAX 10

/* Whether a copy may have added bytes to a record of this `length`. */
bool textmode_may_have_grown(const uint8_t *bytes, size_t length);

/*
 * Whether such a copy explains why no header follows the record at
 * `bytes`. If so, it sets `cause`. `at_end` says that no more bytes can come.
 */
enum answer textmode_shifted(const uint8_t *bytes, size_t size, bool at_end,
    const char **cause);

/* The cause, if `bytes` are a log's first word in an encoding; or NULL. */
const char *textmode_encoded(const uint8_t *bytes, size_t size);
