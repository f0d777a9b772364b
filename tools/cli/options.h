/* The one table of options, so that a flag means the same in every command. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>

/* Which commands have an option. */
enum option_group {
	OPTIONS_COMMON = 1,
	OPTIONS_IMAGES = 2,
	OPTIONS_PROFILE = 4
};

enum option_kind {
	OPTION_FLAG,   /* a bool */
	OPTION_TEXT,   /* a string, given once */
	OPTION_LIST,   /* a struct words, to which each use adds */
	OPTION_NUMBER, /* an unsigned */
};

struct option_row {
	const char *name;
	char letter;
	const char *argument;
	const char *help;
	enum option_group group;
	enum option_kind kind;
	size_t member; /* an offset in struct options */
	unsigned least, most;
};

/* Ends with a row that has no name. */
extern const struct option_row option_rows[];

struct words {
	const char **all;
	size_t count;
};

/* What a command line said. Strings are argv's, and NULL if not given. */
struct options {
	struct words operands;
	const char *output, *format, *event;
	struct words roots, kernel_dirs;
	unsigned jobs, rows;
	bool help, version, quiet;
};

/* Returns an exit status. Release the options whatever it is. */
int options_parse(struct options *, unsigned groups, int argc, char **argv);
void options_release(struct options *);

#endif
