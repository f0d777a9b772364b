/* Runs another program, found in PATH and with no shell. */
#ifndef FORMATS_PROGRAM_H
#define FORMATS_PROGRAM_H

#include <limits.h>

#include "text.h"

/*
 * All three texts are in memory, and the first may be NULL. If the program does
 * not succeed, the result is false, and why has its name and the cause.
 */
bool program_run(const char *const *argv, const struct text *input,
    struct text *output, struct text *why);

/* Makes a file in $TMPDIR to close and remove, or returns -1 and says why. */
int temporary_open(char path[PATH_MAX], struct text *why);

#endif
