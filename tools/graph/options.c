/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the options that only pmcgraph has. */
#include <stdlib.h>

#include "pipeline.h"

#define INTO(kind, member) parse_##kind, offsetof(struct graph_options, member)

enum heading {
	VIEWS,
	FILTERS,
	PAIRS
};

const char *const graph_option_headings[] = { [VIEWS] = "Views",
	[FILTERS] =
	    "Filters (a REGEX matches a frame's function, source file or image)",
	[PAIRS] = "Comparisons",
	NULL };

/* clang-format off */
const struct option_row graph_option_rows[] = {
	{ "by", 0, "LIST", "group the top list by function, line, image,\n"
	    "command, process, thread, cpu, jail or time",
	    VIEWS, INTO(words, by) },
	{ "step", 0, "TIME", "the length of each time in --by and --split",
	    VIEWS, INTO(seconds, step), 1 },
	{ "callers", 0, "REGEX", "show callers and callees of matching functions",
	    VIEWS, INTO(text, callers) },
	{ "annotate", 0, "REGEX", "show the source of matching functions, with\n"
	    "sample counts",
	    VIEWS, INTO(text, annotate) },
	{ "source-dir", 0, "DIR", "search DIR for source files",
	    VIEWS, INTO(word, source_dirs) },
	{ "with-source", 0, NULL, "put the source of sampled lines into the HTML",
	    VIEWS, INTO(flag, with_source) },
	{ "asm", 0, NULL, "also show the disassembly, using objdump",
	    VIEWS, INTO(flag, with_code) },
	{ "split", 0, "LIST", "group stacks by command, process, thread, cpu,\n"
	    "jail or time",
	    VIEWS, INTO(words, splits) },
	{ "reverse", 0, NULL, "start each stack at its leaf",
	    VIEWS, INTO(flag, reverse) },
	{ "full-names", 0, NULL, "do not shorten names in tables and call graphs",
	    VIEWS, INTO(flag, full_names) },
	{ "title", 0, "TEXT", "use TEXT as the title instead of the log's name",
	    VIEWS, INTO(text, title) },
	{ "width", 0, "PIXELS", "the width of a flame graph",
	    VIEWS, INTO(number, width), 200, 100000 },
	{ "min-width", 0, "WIDTH", "omit flame graph frames narrower than WIDTH:\n"
	    "2 (pixels), or 0.5%",
	    VIEWS, INTO(width, min_width) },
	{ "threshold", 0, "PERCENT", "omit parts of a tree or call graph below PERCENT\n"
	    "(default 0.5)",
	    VIEWS, INTO(percent, threshold) },
	{ "nodes", 0, "N", "keep at most N functions in a call graph\n"
	    "(default 40)",
	    VIEWS, INTO(number, nodes), 1, 1000 },
	{ "labels", 0, "LIST", "write only these pprof labels: command, process,\n"
	    "thread, cpu, jail, or none",
	    VIEWS, INTO(words, labels) },

	{ "no-idle", 0, NULL, "drop the stacks of the idle threads",
	    FILTERS, INTO(flag, no_idle) },
	{ "focus", 0, "REGEX", "keep only the stacks that have a matching frame",
	    FILTERS, INTO(text, focus) },
	{ "ignore", 0, "REGEX", "drop the stacks that have a matching frame",
	    FILTERS, INTO(text, ignore) },
	{ "hide", 0, "REGEX", "remove matching frames from their stacks",
	    FILTERS, INTO(text, hide) },
	{ "hide-kernel", 0, NULL, "remove the frames of the kernel and its modules",
	    FILTERS, INTO(flag, hide_kernel) },
	{ "hide-user", 0, NULL, "remove the frames of programs and libraries",
	    FILTERS, INTO(flag, hide_user) },

	{ "base", 0, "LOG", "show what has changed since LOG (the base)",
	    PAIRS, INTO(word, bases) },
	{ "base-from", 0, "TIME", "like --from, for the base alone; with no --base,\n"
	    "compare two spans of the same logs",
	    PAIRS, INTO(time, base_from) },
	{ "base-to", 0, "TIME", "like --to, for the base alone",
	    PAIRS, INTO(time, base_to) },
	{ "base-root", 0, "ROOT", "like -r, for the base",
	    PAIRS, INTO(word, base_roots) },
	{ "base-kernel-dir", 0, "DIR", "like -k, for the base",
	    PAIRS, INTO(word, base_kernel_dirs) },
	{ "base-map-path", 0, "FROM=TO", "like --map-path, for the base",
	    PAIRS, INTO(path_pair, base_mapped_paths) },
	{ "measure", 0, "WHAT", "compare by share, total or per-second (default:\n"
	    "total for whole runs of a command, else share)",
	    PAIRS, INTO(text, measure) },
	{ "fail-above", 0, "PERCENT", "exit with 1 if a function has grown by more than\n"
	    "PERCENT of the base's total",
	    PAIRS, INTO(percent, fail_above) },
	{ "ratio", 0, "A/B", "show the ratio of two events",
	    PAIRS, INTO(text, ratio) },
	{ NULL },
};
/* clang-format on */

void
graph_options_release(struct graph_options *graph)
{
	free(graph->by.all);
	free(graph->splits.all);
	free(graph->labels.all);
	free(graph->source_dirs.all);
	free(graph->bases.all);
	free(graph->base_roots.all);
	free(graph->base_kernel_dirs.all);
	free(graph->base_mapped_paths.all);
}
