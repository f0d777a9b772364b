/* SPDX-License-Identifier: BSD-2-Clause */
/* What every command does around its own work. */
#pragma once

#include "tools/cli/options.h"

enum operands {
	OPERANDS_LOG,
	OPERANDS_LOG_OR_INPUT, /* the log is - if none is named */
	OPERANDS_OWN	       /* run gets no log, and checks them itself */
};

struct outbuf;

struct command {
	const char *name;
	const char *about;    /* lines for --help, before the options */
	const char *examples; /* and after them */
	unsigned option_groups;
	enum operands operands;
	/* Returns a sysexits(3) status. */
	int (*run)(const char *log, const struct options *);

	/* For a command with options of its own. */
	const struct option_row *own_rows;
	const char *usage;
	/* Ends with NULL. A row's `groups` is then the index of its heading. */
	const char *const *own_headings;
	/* Appends to --help, after the options. It may be NULL. */
	void (*put_more_help)(struct outbuf *out);
	/* It reads no whole logs, so its help does not describe them. */
	bool is_not_a_reader;
	/* Its output is a log or an archive, and may replace one. */
	bool copies_log;
};

int command_main(const struct command *command, int argc, char **argv);

/*
 * As command_main(), with `options` at the start of the caller's own structure.
 */
int command_main_into(const struct command *command, struct options *options,
    int argc, char **argv);
