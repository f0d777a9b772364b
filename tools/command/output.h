/*
 * Where a command's result goes. A file appears whole or not at all, and is no
 * more readable than the inputs. It never replaces the input, an ELF file, or a
 * log or an archive unless it is one itself. It is compressed if its name says
 * so. Calls return exit statuses.
 */
#ifndef COMMAND_OUTPUT_H
#define COMMAND_OUTPUT_H

#include "tools/formats/outbuf.h"

#include "input.h"

enum output_kind {
	OUTPUT_REPORT, /* anything that the commands cannot read again */
	OUTPUT_LOG,
	OUTPUT_ARCHIVE,
	OUTPUT_DUMP /* a log, whose writer first renames any old file */
};

struct output {
	const char *name; /* for messages */
	struct outbuf out;
	char *target;	 /* NULL if the text goes straight to its place */
	char *temporary; /* which becomes the target */
	mode_t mode;	 /* for the target, if the inputs allow it */
	const struct input *input;
};

/*
 * No path, or -, is standard output. input may be NULL; or else its images
 * count as inputs too. One output is open at a time, and only what has opened
 * is to be closed.
 */
int output_open_as(struct output *output, const char *path,
    const struct input *input, enum output_kind kind);

/* The same, for OUTPUT_REPORT. */
int output_open(struct output *output, const char *path,
    const struct input *input);

/* The part of that which fails if the output would replace the input. */
int output_spare(const char *path, const struct input *input);

/* And the part which fails for the name, or for the kind of the old file. */
int output_check(const char *path, enum output_kind kind);

/*
 * Applies the inputs known so far to a standard output that is a file. Opening
 * and closing do this too.
 */
void output_restrict(struct output *output);

/* Makes a directory for outputs, unless it exists. */
int output_make_directory(const char *path);

/*
 * Puts the file in its place if it is whole and was written, or else removes
 * it.
 */
int output_close(struct output *output, bool is_whole);

/* Closes the output of work that ended with `status`, which comes first. */
int output_finish(struct output *output, int status);

/* Closes the output of work that ended so, and reports the input's error. */
int output_conclude(struct output *output, const struct input *input,
    const struct pmclog_error *error);

/* Fails if a log would go to a terminal. The letter is that of the option. */
int output_spare_terminal(const char *path, char letter);

/* Reports the errno value of a text that was written, unless it is 0. */
int output_report(const char *name, int error);

bool is_standard_output(const char *path);
bool output_is_terminal(const char *path);

/* Whether both are one regular file. */
bool is_same_file(const struct stat *a, const struct stat *b);

#endif
