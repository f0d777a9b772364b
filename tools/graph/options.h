/* The command line of pmcgraph. */
#ifndef GRAPH_OPTIONS_H
#define GRAPH_OPTIONS_H

#include "tools/cli/values.h"

/* Start them as all zero. What was not given stays so. */
struct graph_options {
	struct options options;
	const char *by, *callers, *annotate, *title;
	struct words splits, labels, source_dirs;
	bool reverse, with_code;
	unsigned width, nodes;
	struct amount least_width, threshold;

	const char *focus, *ignore, *hide;
	bool no_idle;

	struct words bases, base_roots, base_kernel_dirs, base_mapped_paths;
	const char *measure;
	struct amount fail_above;
	const char *ratio;
};

extern const struct option_row graph_option_rows[];
extern const char *const graph_option_headings[];

/* Of all but the options. */
void graph_options_release(struct graph_options *);

#endif
