/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Where a command's result goes. A file appears whole or not at all, and is no
 * more readable than the inputs. It never replaces the input or an ELF file,
 * nor a log or an archive unless it is one itself. It is compressed if its name
 * says so. Functions return sysexits(3) statuses.
 */
#pragma once

#include "tools/formats/outbuf.h"

#include "tools/command/input.h"

enum output_kind {
	OUTPUT_REPORT, /* anything that the commands cannot read again */
	OUTPUT_LOG,
	OUTPUT_ARCHIVE,
	OUTPUT_DUMP /* a log, whose writer first renames any old file */
};

struct output {
	const char *name; /* for messages */
	struct outbuf out;
	char *target;	 /* NULL if there is no temporary file */
	char *temporary; /* which becomes the target */
	mode_t mode;	 /* for the target, if the inputs allow it */
	const struct input *input;
};

/*
 * A `path` of NULL or "-" is standard output. `input` may be NULL; if not, its
 * images count as inputs too. Only one output may be open at a time. Close it
 * only after a success.
 */
int output_open_as(struct output *output, const char *path,
    const struct input *input, enum output_kind kind);

/* The same, for OUTPUT_REPORT. */
int output_open(struct output *output, const char *path,
    const struct input *input);

/* One check of output_open(): fails if `path` would replace `input`. */
int output_spare(const char *path, const struct input *input);

/* The other: fails for a bad name, or for an old file of the wrong kind. */
int output_check(const char *path, enum output_kind kind);

/*
 * If standard output is a file, limits its mode to that of the inputs so far.
 * Opening and closing do this too.
 */
void output_restrict(struct output *output);

/* Makes a directory for outputs, unless it exists. */
int output_make_directory(const char *path);

/*
 * Moves the file into place if `is_whole` and all was written; otherwise
 * removes it.
 */
int output_close(struct output *output, bool is_whole);

/*
 * Closes the output of work that ended with `status`. Returns the first
 * failure.
 */
int output_finish(struct output *output, int status);

/* Closes the output of work that ended with `error`, and reports that. */
int output_conclude(struct output *output, const struct input *input,
    const struct pmclog_error *error);

/* Fails if a log would go to a terminal. `letter` is that of the option. */
int output_spare_terminal(const char *path, char letter);

/* Reports the errno value `error` from writing to `name`, unless it is 0. */
int output_report(const char *name, int error);

bool is_standard_output(const char *path);
bool output_is_terminal(const char *path);

/* Whether both are one regular file. */
bool is_same_file(const struct stat *a, const struct stat *b);
