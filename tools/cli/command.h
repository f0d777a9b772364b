/* What every command does around its own work. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "options.h"

struct command {
	const char *name;
	const char *about;    /* lines for --help, before the options */
	const char *examples; /* and after them */
	unsigned option_groups;
	/* Gets the one operand. Returns an exit status. */
	int (*run)(const char *log, const struct options *);
};

int command_main(const struct command *, int argc, char **argv);

#endif
