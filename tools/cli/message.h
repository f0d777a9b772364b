/*
 * Messages on standard error. They are safe for a terminal, whatever they
 * quote.
 */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include <sysexits.h>

#define PRINTF_LIKE(format_at) \
	__attribute__((format(printf, format_at, (format_at) + 1)))

/* The name that messages begin with. */
void message_set_command(const char *name);

/* From then on they begin with this name, and ERROR or WARNING. */
void message_speak_as_pmcstat(const char *name);

/* Each writes one line. */
void warning(const char *format, ...) PRINTF_LIKE(1);
void note(const char *format, ...) PRINTF_LIKE(1);
void note_detail(const char *format, ...) PRINTF_LIKE(1); /* under a note */

/* These return an exit status. */
int fail(int status, const char *format, ...) PRINTF_LIKE(2);
int fail_usage(const char *format, ...) PRINTF_LIKE(1);
int fail_memory(void);

#endif
