/*
 * Where a command's result goes. A file appears whole or not at all, and never
 * replaces the input or an ELF file. It is compressed if its name says so.
 * Calls return exit statuses.
 */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "tools/formats/text.h"

#include "input.h"

struct output {
	const char *name; /* for messages */
	struct text text;
	char *target;	 /* NULL if the text goes straight to its place */
	char *temporary; /* which becomes the target */
};

/*
 * No path, or -, is standard output. input may be NULL. One output is open at a
 * time, and only what has opened is to be closed.
 */
int output_open(struct output *, const char *path, const struct input *input);

/* The part of that which fails if the output would replace the input. */
int output_spare(const char *path, const struct input *);

/* And the part which fails if a regular file is an ELF file. */
int output_spare_elf(const char *path);

/*
 * Puts the file in its place if it is whole and was written, or else removes
 * it.
 */
int output_close(struct output *, bool is_whole);

/* Closes the output of work that ended so, and reports the input's error. */
int output_conclude(struct output *, const struct input *,
    const struct pmclog_error *);

/* Fails if a log would go to a terminal. The letter is that of the option. */
int output_spare_terminal(const char *path, char letter);

/* Reports the errno value of a text that was written, unless it is 0. */
int output_report(const char *name, int error);

bool is_standard_output(const char *path);
bool output_is_terminal(const char *path);

/* Whether both are one regular file. */
bool is_same_file(const struct stat *, const struct stat *);

#endif
