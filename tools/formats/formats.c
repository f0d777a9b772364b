/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the formats. */
#include <strings.h>

#include "formats.h"

#define NAME_TRAITS (SHORTENS | SHOWS_FULL_NAMES)
#define GRAPH_TRAITS                                                 \
	(SHOWS_SPLIT | SHOWS_TITLE | SHOWS_NODES | SHOWS_THRESHOLD | \
	    NAME_TRAITS)

const struct format formats[] = {
	{ "flame", "svg", "a flame graph", flame_show,
	    SHOWS_BASE | SHOWS_RATIO | SHOWS_SPLIT | SHOWS_REVERSE |
		SHOWS_TITLE | SHOWS_BOXES | SHORTENS },
	{ "html", "html", "a page to explore, with a timeline", html_show,
	    SHOWS_PAGE | SHOWS_EVENTS | SHOWS_BASE | SHOWS_TITLE |
		SHOWS_SOURCE | NEEDS_REPLAY },
	{ "top", "txt", "the functions with the most samples", top_show,
	    SHOWS_EVENTS | SHOWS_BASE | SHOWS_RATIO | SHOWS_GRAINS |
		NAME_TRAITS },
	{ "tree", NULL, "the call tree, as text", tree_show,
	    SHOWS_BASE | SHOWS_SPLIT | SHOWS_REVERSE | SHOWS_THRESHOLD |
		NAME_TRAITS },
	{ "graph", NULL, "the call graph as SVG, through Graphviz", graph_show,
	    GRAPH_TRAITS },
	{ "dot", "dot", "the call graph as Graphviz source", dot_show,
	    GRAPH_TRAITS },
	{ "folded", "folded", "a line for each stack, with its count",
	    folded_show, SHOWS_BASE | SHOWS_SPLIT | SHOWS_REVERSE },
	{ "pprof", "pb", "for pprof, Pyroscope and Parca; usually .pb.gz",
	    pprof_show, NEEDS_ADDRESSES | NEEDS_LABELS | NEEDS_GZIP },
	{ "firefox", "json", "for the Firefox Profiler, with threads and time",
	    firefox_show, SHOWS_TITLE | NEEDS_ADDRESSES | NEEDS_REPLAY },
	{ "callgrind", "callgrind", "for KCachegrind and callgrind_annotate",
	    callgrind_show, SHOWS_EVENTS | SHOWS_TITLE | NEEDS_LINES },
	{ .name = "callers",
	    .show = callers_show,
	    .traits = SHOWS_BASE | SHOWS_SPLIT | SHOWS_THRESHOLD |
		NEEDS_SUBJECT | NAME_TRAITS },
	{ .name = "annotate",
	    .show = annotate_show,
	    .traits = SHOWS_BASE | SHOWS_SOURCE | SHOWS_CODE | NEEDS_ADDRESSES |
		NEEDS_SUBJECT },
	{ NULL },
};

const struct format *
format_called(const char *name)
{
	for (const struct format *format = formats; format->name; format++)
		if (strcasecmp(name, format->name) == 0)
			return (format);
	return (NULL);
}

const struct format *
format_for(const char *extension)
{
	for (const struct format *format = formats; format->name; format++)
		if (format->extension != NULL &&
		    (strcasecmp(extension, format->extension) == 0 ||
			strcasecmp(extension, format->name) == 0))
			return (format);
	return (NULL);
}

void
formats_put_help(struct outbuf *out)
{
	outbuf_puts(out, "\nFormats, and their extensions:\n");
	for (const struct format *format = formats; format->name; format++)
		if (format->summary != NULL)
			outbuf_printf(out, "  %-10s %c%-10s %s\n", format->name,
			    format->extension == NULL ? ' ' : '.',
			    format->extension == NULL ? "" : format->extension,
			    format->summary);
}
