/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Messages on standard error. They are safe for a terminal, whatever they
 * quote.
 */
#pragma once

#include <sysexits.h>

#define PRINTF_LIKE(format_at) \
	__attribute__((format(printf, format_at, (format_at) + 1)))

/* The name that messages begin with. */
void message_set_command(const char *name);

/* From now on messages begin with `name`, and ERROR or WARNING. */
void message_speak_as_pmcstat(const char *name);

/* Each writes one line. */
void warning(const char *format, ...) PRINTF_LIKE(1);
void note(const char *format, ...) PRINTF_LIKE(1);
void note_detail(const char *format, ...) PRINTF_LIKE(1); /* under a note */

/* These return a sysexits(3) status. */
int fail(int status, const char *format, ...) PRINTF_LIKE(2);
int fail_usage(const char *format, ...) PRINTF_LIKE(1);

/* Says "out of memory" once. The command then fails, whatever it returns. */
int fail_memory(void);

/* The status to exit with: `status`, unless fail_memory() was called. */
int message_status(int status);

struct outbuf;

/* As outbuf_string(), but calls fail_memory() if `words` has failed. */
const char *message_text(struct outbuf *words);
