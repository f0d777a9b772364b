/* SPDX-License-Identifier: BSD-2-Clause */
/* The one table of options, so that a flag means the same in every command. */
#pragma once

#include "libimage/profile/naming.h"
#include "libpmclog/support/ranges.h"

/* Which commands have an option. */
enum option_group {
	OPTIONS_COMMON = 1,
	OPTIONS_IMAGES = 2,
	OPTIONS_PROFILE = 4,
	OPTIONS_SELECTORS = 8,
	OPTIONS_RECORDS = 16, /* of all that write records */
	OPTIONS_LISTING = 32, /* of those that write them as text */
	OPTIONS_JSON = 64,
	OPTIONS_INFO = 128,
	OPTIONS_PMC = 256,     /* of all forms of pmclog-stat */
	OPTIONS_PMCSTAT = 512, /* of its first form */
	OPTIONS_RING = 1024,
	OPTIONS_RECORDER = 2048 /* its first operand ends the options */
};

struct option_row;

/*
 * Parses `text`, which it may modify, into `member`. Returns a sysexits(3)
 * status.
 */
typedef int parse_function(void *member, const struct option_row *, char *text);

/* An option has a name, a letter or both. One with no help is not listed. */
struct option_row {
	const char *name;
	char letter;
	const char *argument;
	const char *help;
	uint64_t groups;
	parse_function *parse;
	size_t member; /* an offset in struct options */
	unsigned least, most;
};

/* Which options a command has. */
struct syntax {
	unsigned groups;
	/*
	 * The command's own options, ending with a row whose `parse` is NULL;
	 * or NULL. Their members are in a structure that starts with a struct
	 * options.
	 */
	const struct option_row *own;
};

#define OPTIONS_MAX 128

/* Lists a command's rows, its own first, up to a NULL. */
void options_list(const struct option_row *rows[OPTIONS_MAX],
    struct syntax syntax);

/* As in --pid, or -z if it has no name. */
struct spelling {
	char text[24];
};

struct spelling option_spelling(const struct option_row *row);

struct words {
	const char **all;
	size_t count;
};

/* From the start of a log. */
struct offset_in_time {
	const char *text;
	long double amount;
	enum {
		TIME_BARE,
		TIME_SECONDS,
		TIME_TICKS
	} unit;
};

struct event_names {
	struct event_name {
		uint32_t number;
		const char *name;
	} * all;
	size_t count;
};

/* What a command line said. Strings are argv's, and NULL if not given. */
struct options {
	struct given_option {
		const struct option_row *row;
		char *text; /* a copy, as it was typed; or NULL */
	} * given;
	size_t given_count;
	struct words operands;
	const char *output, *format;
	const char *input_name; /* for standard input, if it has a better one */
	struct words roots, kernel_dirs, mapped_paths, jail_roots, debug_dirs,
	    jit_dirs;
	struct event_names event_names;
	uint64_t tsc_freq;
	unsigned jobs, rows;
	struct name_style names;
	bool help, version, quiet;
	bool trust_files;
	bool sort, symbols, numbers, context, json;

	/* The selectors. */
	struct words events, processes, threads, jails;
	struct ranges pids, tids, cpus;
	struct offset_in_time from, to;
	bool kernel, user, invert;
};

/* Returns a sysexits(3) status. Release `options` in any case. */
int options_parse(struct options *options, struct syntax syntax, int argc,
    char **argv);

/* Whether one of these letters is an option before the first operand. */
bool options_have(const char *letters, struct syntax syntax, int argc,
    char **argv);

void options_release(struct options *options);
