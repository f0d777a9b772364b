/* The table of output formats. Each shows a profile, records or a survey. */
#ifndef FORMATS_FORMATS_H
#define FORMATS_FORMATS_H

#include "tools/profile/profile.h"
#include "tools/profile/survey.h"

#include "text.h"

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
typedef void write_function(struct text *, const struct profile *,
    const struct style *);
/* For one that needs the order of the samples. It returns the log's error. */
typedef struct pmclog_error replay_function(struct text *,
    const struct profile *, const struct style *);
typedef void render_function(struct text *, const struct pmclog_record *,
    const struct style *);
typedef void report_function(struct text *, const struct survey *,
    const struct style *);

struct format {
	const char *name;
	const char *extension; /* only those of pmcgraph have one */
	const char *summary;
	write_function *write;
	replay_function *replay;
	render_function *render;
	report_function *report;
};

/* Ends with a row that has no name. */
extern const struct format formats[];

/* The format with this name or extension, in any case, or NULL. */
const struct format *format_called(const char *word);

write_function flame_write, folded_write, top_write;
render_function json_render, log_render, print_render;
report_function info_report, info_json_report;

/* pmcstat's and pmc's. Their profile is of all events, and by symbol. */
write_function stat_gmon_write, stat_gmon_symbols_write, stat_graph_write,
    stat_map_write, stat_statistics_write, stat_top_write, stat_top_tree_write;
replay_function stat_calltree_replay;
render_function stat_chains_render, stat_pcs_render;
report_function stat_summary_report;

#endif
