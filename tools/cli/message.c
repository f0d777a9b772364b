/* SPDX-License-Identifier: BSD-2-Clause */
/* Formats messages, and escapes them whole. */
#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/formats/escape.h"

#include "message.h"

enum kind {
	KIND_NOTE,
	KIND_WARNING,
	KIND_ERROR,
	KIND_DETAIL
};

static const char *command = "pmckit", *pmcstat_name;
static atomic_bool is_out_of_memory;

void
message_set_command(const char *name)
{
	command = name;
}

void
message_speak_as_pmcstat(const char *name)
{
	pmcstat_name = name;
}

static void
put_start(struct outbuf *line, enum kind kind)
{
	if (kind == KIND_DETAIL)
		outbuf_puts(line, "  ");
	else if (pmcstat_name != NULL)
		outbuf_printf(line, "%s: %s: ", pmcstat_name,
		    kind == KIND_ERROR ? "ERROR" : "WARNING");
	else
		outbuf_printf(line, "%s: %s", command,
		    kind == KIND_WARNING ? "warning: " : "");
}

__attribute__((format(printf, 2, 0))) static void
say(enum kind kind, const char *format, va_list arguments)
{
	struct outbuf line = { .fd = STDERR_FILENO };
	char *words;

	if (vasprintf(&words, format, arguments) < 0) {
		fail_memory();
		return;
	}
	put_start(&line, kind);
	outbuf_escape(&line, DIALECT_TERMINAL, words);
	outbuf_puts(&line, "\n");
	if (!outbuf_flush(&line) && line.error == ENOMEM)
		fail_memory();
	free(line.bytes);
	free(words);
}

#define SAY(kind, format)                     \
	do {                                  \
		va_list arguments;            \
		va_start(arguments, format);  \
		say(kind, format, arguments); \
		va_end(arguments);            \
	} while (0)

void
warning(const char *format, ...)
{
	SAY(KIND_WARNING, format);
}

void
note(const char *format, ...)
{
	SAY(KIND_NOTE, format);
}

void
note_detail(const char *format, ...)
{
	SAY(KIND_DETAIL, format);
}

int
fail(int status, const char *format, ...)
{
	SAY(status == EX_OK ? KIND_NOTE : KIND_ERROR, format);
	return (status);
}

int
fail_usage(const char *format, ...)
{
	SAY(KIND_ERROR, format);
	fprintf(stderr, "Try '%s --help'.\n", command);
	return (EX_USAGE);
}

int
fail_memory(void)
{
	if (!atomic_exchange(&is_out_of_memory, true))
		fprintf(stderr, "%s: out of memory\n", command);
	return (EX_OSERR);
}

const char *
message_text(struct outbuf *words)
{
	const char *text = outbuf_string(words);

	if (words->error != 0)
		fail_memory();
	return (text);
}

int
message_status(int status)
{
	return (is_out_of_memory ? EX_OSERR : status);
}
