/* SPDX-License-Identifier: BSD-2-Clause */
/* What a command line of pmcstat asks for. */
#pragma once

#include "tools/cli/options.h"
#include "tools/cli/values.h"

/* As in pmcstat, a flag's last use wins. Each has the type of its member. */
parse_function parse_last_text;	 /* a string */
parse_function parse_last_words; /* struct words, from a list with commas */
parse_function parse_last_ids;	 /* struct ranges; blanks separate too */

/* The flags that record, or that ask about this machine's counters. */
#define RECORDING_FLAGS "CELNOPSUWZdlnpstu"

/* The outputs that a flag names a file for, in the order of their writing. */
enum product {
	PRODUCT_MAP,
	PRODUCT_CALLTREE,
	PRODUCT_GRAPH,
	PRODUCT_PCS,
	PRODUCT_CHAINS,
	PRODUCT_COUNT
};

/* Strings are argv's, and NULL if not given. */
struct stat_request {
	struct options options;
	const char *log, *senders, *gmon_directory;
	const char *paths[PRODUCT_COUNT];
	bool gmon, gmon_symbols, wide, top, leaf_addresses, leaf_offsets;
	bool full_names;
	unsigned depth, verbosity;
	double interval; /* in seconds */
	struct tuning {
		double threshold;
		bool skips_links;
	} tuning;
};

extern const struct option_row request_rows[];

/* With the defaults. */
struct stat_request request_start(void);

/* Whether it asks for more than the records as text. */
bool request_analyzes(const struct stat_request *request);

/* Returns a sysexits(3) status. */
int request_check(const struct stat_request *request);
