/* What the formats of pmcstat are told, beyond the common style. */
#ifndef STAT_FORMATS_STATSTYLE_H
#define STAT_FORMATS_STATSTYLE_H

#include "conversion_stats.h"

#include "tools/formats/formats.h"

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

	bool in_full; /* for the summary */

	/* For the top views. */
	uint32_t counter; /* a group */
	bool splits_events;
	bool skips_links;
	double threshold;      /* in percent */
	size_t columns, lines; /* of a terminal, or 0 */
	enum emphasis emphasis;
};

#endif
