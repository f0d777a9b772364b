/* SPDX-License-Identifier: BSD-2-Clause */
/* The settings of pmcgraph's formats, and how a format reports a failure. */
#pragma once

#include "tools/report/report.h"

#include "shorten.h"

/* A failure other than a write error. */
struct format_failure {
	enum {
		FAILURE_NONE,
		FAILURE_NO_MATCH,
		FAILURE_PROGRAM,
		FAILURE_SCRATCH, /* a file in $TMPDIR */
		FAILURE_LOG
	} kind;
	struct outbuf words;	   /* about a program or a scratch file */
	struct pmclog_error error; /* of a log */
	size_t log;		   /* its index in report.replayable */
};

/* Where to search for source files. */
struct source_places {
	const char *const *directories;
	size_t directory_count;
	const char *const *roots;
	size_t root_count;
};

/* A part of a command line: a log, a flag, or an option with its value. */
struct view_argument {
	const char *option; /* its long name, or NULL */
	const char *value;  /* or NULL */
};

struct view {
	const char *title;
	size_t rows; /* 0 for all */
	bool in_colour;
	size_t columns; /* that a row should fit in; SIZE_MAX for whole names */
	const struct short_names *short_names; /* if the format has SHORTENS */
	double threshold;		       /* in percent */
	size_t nodes;

	/* For a flame graph. */
	unsigned width;	  /* in pixels; 0 lets it follow the window */
	double min_share; /* a box's minimum, of all samples */
	double min_width; /* a box's minimum, in pixels */

	/* For the views of some functions. */
	const struct pattern *subject;
	struct source_places sources;
	struct name_style names;
	bool with_code, with_source;

	/* For a page: those that say which samples it has, and their names. */
	const struct view_argument *arguments;
	size_t argument_count;

	struct format_failure *failure;
	unsigned label_mask; /* the labels that the profile has */
	unsigned jobs;	     /* 0 for one per CPU */
};

typedef void show_function(struct outbuf *, const struct report *,
    const struct view *);
