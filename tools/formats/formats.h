/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The output formats of pmcgraph. A new format is a show_function, and a row in
 * the table of formats.c.
 */
#pragma once

#include "view.h"

/* What a format can show, and what it needs. */
enum trait {
	SHOWS_EVENTS = 1 << 0, /* several at once */
	SHOWS_BASE = 1 << 1,
	SHOWS_RATIO = 1 << 2,
	SHOWS_GRAINS = 1 << 3, /* other than functions */
	SHOWS_SPLIT = 1 << 4,
	SHOWS_REVERSE = 1 << 5,
	SHOWS_TITLE = 1 << 6,
	SHOWS_BOXES = 1 << 7,
	SHOWS_NODES = 1 << 8,
	SHOWS_THRESHOLD = 1 << 9,
	SHOWS_SOURCE = 1 << 10,
	NEEDS_ADDRESSES = 1 << 11,
	NEEDS_LABELS = 1 << 12,
	NEEDS_REPLAY = 1 << 13,
	NEEDS_SUBJECT = 1 << 14, /* chosen by its option, not by -f */
	NEEDS_GZIP = 1 << 15,
	SHORTENS = 1 << 16,
	SHOWS_FULL_NAMES = 1 << 17,
	SHOWS_CODE = 1 << 18,
	SHOWS_PAGE = 1 << 19, /* where the reader selects and filters */
	NEEDS_LINES = 1 << 20
};

struct format {
	const char *name;
	const char *extension; /* or NULL */
	const char *summary;   /* for --help; NULL if -f cannot choose it */
	show_function *show;
	unsigned traits;
};

/* Ends with a row that has no name. */
extern const struct format formats[];

/* Both ignore case, and return NULL if there is no such format. */
const struct format *format_called(const char *name);
const struct format *format_for(const char *extension);

show_function annotate_show, callers_show, callgrind_show, changes_show,
    dot_show, firefox_show, flame_show, folded_show, graph_show, html_show,
    pprof_show, top_show, tree_show;

/* Appends the list of formats for --help. */
void formats_put_help(struct outbuf *out);
