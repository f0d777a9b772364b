/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs another program, found in PATH and with no shell. */
#pragma once

#include <limits.h>

#include "outbuf.h"

enum program_result {
	PROGRAM_SUCCEEDED,
	PROGRAM_NOT_FOUND,
	PROGRAM_FAILED,
	PROGRAM_NO_SCRATCH /* a file in $TMPDIR could not be made or filled */
};

/*
 * All three buffers are in memory, and `input` may be NULL. If the program does
 * not succeed, `why` has the cause.
 */
enum program_result program_run(const char *const *argv,
    const struct outbuf *input, struct outbuf *output, struct outbuf *why);

/* Makes a file in $TMPDIR to close and remove, or returns -1 and says why. */
int temporary_open(char path[PATH_MAX], struct outbuf *why);

/* Says that writing to such a file has failed with the errno value `error`. */
void temporary_explain(struct outbuf *why, int error);
