/* pmcstat's CONVERSION STATISTICS. Each output fills in only some rows. */
#include <inttypes.h>

#include "libpmclog/support/array.h"

#include "statstyle.h"

static uint64_t
only_for(const struct stat_style *stat, unsigned outputs, uint64_t count)
{
	return ((stat->outputs & outputs) != 0 ? count : 0);
}

static uint64_t
unknown_functions(const struct stat_style *stat)
{
	const struct conversion_stats *conversion = stat->conversion;

	if ((stat->outputs & STAT_CALLTREE) != 0)
		return (conversion->unnamed_leaves +
		    conversion->unnamed_callers);
	if (stat->leaf_addresses || stat->leaf_offsets)
		return (0);
	return (only_for(stat, STAT_GRAPH | STAT_GMON,
	    conversion->unnamed_leaves));
}

void
stat_statistics_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	const struct conversion_stats *conversion = stat->conversion;
	const struct {
		const char *name;
		uint64_t count;
	} rows[] = {
		{ "#exec/a.out" },
		{ "#exec/elf", conversion->execs_with_file },
		{ "#exec/unknown", conversion->execs_without },
		{ "#exec handling errors" },
		{ "#samples/total", conversion->samples },
		{ "#samples/unclaimed",
		    only_for(stat, STAT_GMON | STAT_PCS,
			conversion->leaves_without_file) },
		{ "#samples/unknown-object",
		    only_for(stat, STAT_GMON, conversion->leaves_in_jit_code) },
		{ "#samples/unknown-function", unknown_functions(stat) },
		{ "#callchain/dubious-frames",
		    only_for(stat, STAT_GRAPH | STAT_GMON | STAT_CALLTREE,
			conversion->leaves_without_file) },
	};

	(void)profile;
	outbuf_puts(out, "CONVERSION STATISTICS:\n");
	for (size_t i = 0; i < nitems(rows); i++)
		if (rows[i].count > 0 || stat->shows_zeros)
			outbuf_printf(out, " %-40s %" PRIu64 "\n", rows[i].name,
			    rows[i].count);
}
