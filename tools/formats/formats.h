/*
 * The table of output formats. Each shows a study, a profile, records or a
 * survey.
 */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include "libimage/profile/profile.h"
#include "tools/info/log_stats.h"

#include "view.h"

/* What a user may choose about any format. */
struct style {
	const char *title;
	size_t rows; /* of a table; 0 for all */
	bool for_terminal;

	/* For records. */
	const struct pmclog_file *log;
	const struct pmcimage_timeline
	    *timeline; /* to name addresses, or NULL */
	struct name_style names;
	struct name_memo *memo; /* each thread's own */
	bool numbers;		/* as JSON's own */

	const struct stat_style *stat; /* for pmcstat's formats */
};

/* A failure is left in the text. */
typedef void write_function(struct outbuf *, const struct profile *,
    const struct style *);
/* For one that needs the order of the samples. It returns the log's error. */
typedef struct pmclog_error replay_function(struct outbuf *,
    const struct profile *, const struct style *);
typedef void render_function(struct outbuf *, const struct pmclog_record *,
    const struct style *);
typedef void report_function(struct outbuf *, const struct log_stats *,
    const struct style *);

/* What one of pmcgraph's can show, and what it needs. */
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
	NEEDS_SUBJECT =
	    1 << 14, /* the option that gives it chooses the format */
	NEEDS_GZIP = 1 << 15
};

struct format {
	const char *name;

	/* Only pmcgraph's have these. */
	const char *extension; /* or NULL */
	const char *summary;
	show_function *show;
	unsigned traits;

	write_function *write;
	replay_function *replay;
	render_function *render;
	report_function *report;
};

/* Ends with a row that has no name. */
extern const struct format formats[];

/* Both ignore case, and may return NULL. The second finds only pmcgraph's. */
const struct format *format_called(const char *name);
const struct format *format_for(const char *extension);

show_function annotate_show, callers_show, callgrind_show, changes_show,
    dot_show, firefox_show, flame_show, folded_show, graph_show, pprof_show,
    top_show, tree_show;
render_function json_render, log_render, print_render;
report_function info_report, info_json_report;

/* pmcstat's and pmc's. Their profile is of all events, and by symbol. */
write_function stat_gmon_write, stat_gmon_symbols_write, stat_graph_write,
    stat_map_write, stat_statistics_write, stat_top_write, stat_top_tree_write;
replay_function stat_calltree_replay;
render_function stat_chains_render, stat_pcs_render;
report_function stat_summary_report;

#endif
