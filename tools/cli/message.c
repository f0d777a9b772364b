/* Formats messages, and escapes them whole. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tools/formats/escape.h"

#include "message.h"

static const char *command = "pmckit";

void
message_set_command(const char *name)
{
	command = name;
}

__attribute__((format(printf, 2, 0))) static void
say(bool is_detail, const char *format, va_list arguments)
{
	struct text line = { STDERR_FILENO };
	char *words;

	if (vasprintf(&words, format, arguments) < 0) {
		fail_memory();
		return;
	}
	text_printf(&line, "%s%s", is_detail ? "" : command,
	    is_detail ? "  " : ": ");
	text_escape(&line, DIALECT_TERMINAL, words);
	text_puts(&line, "\n");
	text_flush(&line);
	free(line.bytes);
	free(words);
}

#define SAY(is_detail, format)                     \
	do {                                       \
		va_list arguments;                 \
		va_start(arguments, format);       \
		say(is_detail, format, arguments); \
		va_end(arguments);                 \
	} while (0)

void
note(const char *format, ...)
{
	SAY(false, format);
}

void
note_detail(const char *format, ...)
{
	SAY(true, format);
}

int
fail(int status, const char *format, ...)
{
	SAY(false, format);
	return (status);
}

int
fail_usage(const char *format, ...)
{
	SAY(false, format);
	fprintf(stderr, "Try '%s --help'.\n", command);
	return (EX_USAGE);
}

int
fail_memory(void)
{
	fprintf(stderr, "%s: out of memory\n", command);
	return (EX_OSERR);
}
