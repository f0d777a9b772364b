/* SPDX-License-Identifier: BSD-2-Clause */
/* The output formats of pmcstat and pmc, and their settings. */
#pragma once

#include "tools/formats/records/render.h"

#include "conversion_stats.h"

/* The outputs, as far as the statistics depend on them. */
enum stat_output {
	STAT_GRAPH = 1, /* or the top view */
	STAT_CALLTREE = 2,
	STAT_GMON = 4,
	STAT_PCS = 8
};

enum emphasis {
	EMPHASIS_NONE,
	EMPHASIS_BOLD,
	EMPHASIS_COLOUR
};

struct stat_style {
	uint32_t depth;
	bool leaf_addresses, leaf_offsets;

	/* For gmon files and their map. */
	const struct gmons *gmons; /* or NULL */
	const struct gmon *gmon;   /* the one to write */

	/* For the statistics. */
	const struct conversion_stats *conversion;
	unsigned outputs;
	bool shows_zeros;

	/* For the summary. */
	bool in_full;
	size_t rows; /* 0 for all */

	/* For the top views. */
	uint32_t counter; /* a group */
	bool splits_events;
	bool skips_links;
	bool full_names;
	double threshold;      /* in percent */
	size_t columns, lines; /* of a terminal, or 0 */
	enum emphasis emphasis;
};

/* `profile` counts all events, by symbol. `out` keeps any error. */
typedef void write_function(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat);

write_function stat_gmon_write, stat_gmon_symbols_write, stat_graph_write,
    stat_map_write, stat_statistics_write, stat_top_write, stat_top_tree_write;
render_function stat_chains_render, stat_pcs_render;

/* Reads the log again, for the order of its samples, and returns its error. */
struct pmclog_error stat_calltree_replay(struct outbuf *out,
    const struct profile *profile, const struct stat_style *stat);
