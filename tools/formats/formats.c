/* Lists the formats. */
#include <strings.h>

#include "formats.h"

const struct format formats[] = {
	{ "flame", "svg", "a flame graph", flame_write },
	{ "folded", "folded", "a line for each stack, with its count",
	    folded_write },
	{ "top", "txt", "the functions with most samples", top_write },
	{ "print", .render = print_render },
	{ "json", .render = json_render },
	{ "log", .render = log_render },
	{ "info", .report = info_report },
	{ "info-json", .report = info_json_report },
	{ "stat-graph", .write = stat_graph_write },
	{ "stat-calltree", .replay = stat_calltree_replay },
	{ "stat-gmon", .write = stat_gmon_write },
	{ "stat-gmon-symbols", .write = stat_gmon_symbols_write },
	{ "stat-map", .write = stat_map_write },
	{ "stat-pcs", .render = stat_pcs_render },
	{ "stat-chains", .render = stat_chains_render },
	{ "stat-top", .write = stat_top_write },
	{ "stat-top-tree", .write = stat_top_tree_write },
	{ "stat-statistics", .write = stat_statistics_write },
	{ "stat-summary", .report = stat_summary_report },
	{ NULL },
};

const struct format *
format_called(const char *word)
{
	for (const struct format *format = formats; format->name != NULL;
	     format++)
		if (strcasecmp(word, format->name) == 0 ||
		    (format->extension != NULL &&
			strcasecmp(word, format->extension) == 0))
			return (format);
	return (NULL);
}
