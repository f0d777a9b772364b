/* SPDX-License-Identifier: BSD-2-Clause */
#include <inttypes.h>

#include "libpmclog/support/array.h"

#include "conversion_stats.h"
#include "statstyle.h"

static void
add_stack(struct conversion_stats *conversion, const struct stack *stack,
    const struct frames *frames)
{
	const struct frame *leaf = &frames->all[stack_leaf(stack)];

	if (!frame_has_file(leaf))
		conversion->leaves_without_file += stack->count;
	else if (leaf->image->kind == PMCIMAGE_JIT)
		conversion->leaves_in_jit_code += stack->count;
	else if (!leaf->named)
		conversion->unnamed_leaves += stack->count;
	for (uint32_t i = stack_unbroken_from(stack, frames);
	     i + 1 < stack->depth; i++) {
		const struct frame *caller = &frames->all[stack->frames[i]];

		if (frame_has_file(caller) && !caller->named)
			conversion->unnamed_callers += stack->count;
	}
}

void
conversion_stats_add_samples(struct conversion_stats *conversion,
    const struct profile *profile)
{
	conversion->samples += profile_all_samples(profile);
	for (size_t i = 0; i < profile->stacks.count; i++)
		add_stack(conversion, &profile->stacks.all[i],
		    &profile->frames);
}

bool
conversion_stats_add_execs(struct conversion_stats *conversion,
    const struct pmclog_file *log, uint64_t offset,
    const struct image_list *image_list)
{
	struct pmclog_reader *reader = pmclog_reader_new(log);
	const struct pmclog_record *record;

	if (reader == NULL)
		return (false);
	pmclog_reader_history(reader);
	while ((record = pmclog_reader_next(reader)) != NULL) {
		if (record->type != PMCLOG_TYPE_PROCEXEC ||
		    record->offset < offset)
			continue;
		if (image_list_has_file(image_list, record->text))
			conversion->execs_with_file++;
		else
			conversion->execs_without++;
	}
	pmclog_reader_free(reader);
	return (true);
}

/* pmcstat's CONVERSION STATISTICS. Each output fills in only some rows. */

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
