/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Valgrind's callgrind format, by line, with a column for each event. Readers
 * add up the calls of a function for its total. So a root calls the outermost
 * ones, and a call of a function that is already in the stack costs nothing.
 */
#include <errno.h>
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "tools/formats/caption.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"

#define ROOT 0 /* a frame is known by its index plus 1 */
#define NO_CALL 0

/* The key of a table of costs. */
struct cost_item {
	uint32_t site, callee, series;
};

struct cost {
	struct cost_item item;
	uint64_t count;
};

struct writer {
	struct outbuf *out;
	const struct report *report;
	uint32_t *functions; /* for each frame, the first of its function */
	uint32_t *sites;     /* and the first of a run with its line */
	bool *is_entered;    /* by function: some call in `open` leads to it */
	bool *is_introduced;
	struct table costs;

	/* The calls of the latest stack. Sorted stacks share most of theirs. */
	struct open_call {
		uint32_t row; /* of its cost */
		bool is_recursive;
		uint64_t counted; /* before its first stack */
	} * open;
	struct stack last;
	uint64_t counted; /* in all stacks so far */
};

static void
find_sites(struct writer *writer)
{
	const struct frame *all = writer->report->profile.frames.all;

	for (size_t i = 1; i < writer->report->profile.frames.count; i++)
		writer->sites[i] = writer->functions[i] != i &&
			compare_positions(all[i - 1].function.position,
			    all[i].function.position) == 0 ?
		    writer->sites[i - 1] :
		    i;
}

/* Charges the open calls from `depth` on, which no later stack has. */
static void
close_calls(struct writer *writer, uint32_t depth)
{
	for (uint32_t i = depth; i < writer->last.depth; i++) {
		const struct open_call *call = &writer->open[i];

		if (call->is_recursive)
			continue;
		writer->costs.rows[call->row].count += writer->counted -
		    call->counted;
		writer->is_entered[writer->functions[writer->last.frames[i]]] =
		    false;
	}
}

static bool
add_stack(struct writer *writer, const struct stack *stack)
{
	struct cost_item item = { .series = stack->group };
	uint32_t shared = writer->last.group == stack->group ?
	    stack_shared_depth(&writer->last, stack) :
	    0;

	close_calls(writer, shared);
	writer->last = *stack;
	for (uint32_t i = shared; i < stack->depth; i++) {
		uint32_t function = writer->functions[stack->frames[i]];

		item.site = i == 0 ? ROOT :
				     1 + writer->sites[stack->frames[i - 1]];
		item.callee = 1 + function;
		writer->open[i] = (struct open_call){
			.row = table_add(&writer->costs, &item, sizeof(item),
			    0),
			.is_recursive = writer->is_entered[function],
			.counted = writer->counted
		};
		if (writer->open[i].row == TABLE_NO_ROW)
			return (false);
		writer->is_entered[function] = true;
	}
	writer->counted += stack->count;
	item.site = 1 + writer->sites[stack_leaf(stack)];
	item.callee = NO_CALL;
	return (table_add(&writer->costs, &item, sizeof(item), stack->count) !=
	    TABLE_NO_ROW);
}

static int
by_place(const void *left, const void *right)
{
	const struct cost_item *a = left, *b = right;

	return (a->site != b->site ? COMPARE(a->site, b->site) :
				     COMPARE(a->callee, b->callee));
}

/* A name that starts with a bracket would be taken for a number. */
static void
put_name(struct outbuf *out, const char *key, const char *name)
{
	outbuf_printf(out, "%s=%s", key,
	    name != NULL && name[0] == '(' ? "./" : "");
	outbuf_escape(out, DIALECT_TERMINAL,
	    name == NULL || name[0] == '\0' ? "???" : name);
	outbuf_puts(out, "\n");
}

/* With a c before each key, as a callee. Its name is given only once. */
static void
put_function(struct writer *writer, uint32_t function, bool is_callee)
{
	const struct frame *frame =
	    &writer->report->profile.frames.all[function];

	put_name(writer->out, is_callee ? "cob" : "ob",
	    frame->image == NULL ? NULL : frame->image->path);
	put_name(writer->out, is_callee ? "cfi" : "fl",
	    frame_source_file(frame));
	outbuf_printf(writer->out, "%s=(%" PRIu32 ")", is_callee ? "cfn" : "fn",
	    1 + function);
	if (!writer->is_introduced[function]) {
		outbuf_puts(writer->out, " ");
		outbuf_escape(writer->out, DIALECT_TERMINAL, frame->name);
	}
	writer->is_introduced[function] = true;
	outbuf_puts(writer->out, "\n");
}

/* Starts the function and the file of a site, unless the last one had them. */
static void
put_site(struct writer *writer, uint32_t site, uint32_t last)
{
	const struct frame *all = writer->report->profile.frames.all;
	uint32_t function = writer->functions[site - 1];
	const char *file = all[site - 1].function.position.file, *current;

	if (last == ROOT || writer->functions[last - 1] != function) {
		outbuf_puts(writer->out, "\n");
		put_function(writer, function, false);
		current = NULL;
	} else {
		current = all[last - 1].function.position.file;
	}
	file = file != NULL ? file : frame_source_file(&all[function]);
	current = current != NULL ? current : frame_source_file(&all[function]);
	if (compare_positions((struct pmcimage_position){ .file = file },
		(struct pmcimage_position){ .file = current }) != 0)
		put_name(writer->out, "fi", file);
}

/* Samples do not tell how often a call was made, and 0 would mean no call. */
static void
put_item(struct writer *writer, struct cost_item item, const uint64_t *counts)
{
	const struct frame *all = writer->report->profile.frames.all;

	if (item.callee != NO_CALL) {
		put_function(writer, item.callee - 1, true);
		outbuf_printf(writer->out, "calls=1 %" PRIu32 "\n",
		    all[item.callee - 1].function.declaration.line);
	}
	outbuf_printf(writer->out, "%" PRIu32,
	    item.site == ROOT ? 0 : all[item.site - 1].function.position.line);
	for (size_t i = 0; i < writer->report->series_count; i++)
		outbuf_printf(writer->out, " %" PRIu64, counts[i]);
	outbuf_puts(writer->out, "\n");
}

static void
put_costs(struct writer *writer, struct cost *costs)
{
	uint32_t count = writer->costs.row_count, last = ROOT;

	for (uint32_t i = 0; i < count; i++)
		costs[i] = (struct cost){ .item = *(const struct cost_item *)
						      table_key(&writer->costs,
							  i),
			.count = writer->costs.rows[i].count };
	qsort(costs, count, sizeof(*costs), by_place);
	outbuf_puts(writer->out, "\nob=???\nfl=???\nfn=[all]\n");
	for (uint32_t at = 0; at < count && writer->out->error == 0;) {
		uint64_t counts[SERIES_MAX] = { 0 };
		struct cost_item item = costs[at].item;

		for (; at < count && by_place(&item, &costs[at]) == 0; at++)
			counts[costs[at].item.series] = costs[at].count;
		if (item.site != last)
			put_site(writer, item.site, last);
		put_item(writer, item, counts);
		last = item.site;
	}
}

static void
put_header(struct outbuf *out, const struct report *report, const char *title)
{
	outbuf_puts(out,
	    "# callgrind format\nversion: 1\ncreator: pmcgraph " PMCKIT_VERSION
	    "\ncmd: ");
	outbuf_escape(out, DIALECT_TERMINAL, title);
	outbuf_puts(out, "\n");
	caption_put(out, DIALECT_TERMINAL, report, "desc: Samples: ", "\n");
	outbuf_puts(out, "positions: line\nevents:");
	for (size_t i = 0; i < report->series_count; i++) {
		outbuf_puts(out, " ");
		describe_identifier(out, report->series[i].event);
	}
	outbuf_puts(out, "\nsummary:");
	for (size_t i = 0; i < report->series_count; i++)
		outbuf_printf(out, " %" PRIu64, report->series[i].total);
	outbuf_puts(out, "\n");
}

void
callgrind_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	size_t count = report->profile.frames.count;
	struct writer writer = { .out = out,
		.report = report,
		.functions = frames_sources(&report->profile.frames),
		.sites = array_new(count, sizeof(uint32_t)),
		.is_entered = array_new(count, sizeof(bool)),
		.open = array_new(STACK_DEPTH_MAX, sizeof(struct open_call)),
		.is_introduced = array_new(count, sizeof(bool)) };
	bool ok = writer.functions != NULL && writer.sites != NULL &&
	    writer.is_entered != NULL && writer.open != NULL &&
	    writer.is_introduced != NULL;
	struct cost *costs = NULL;

	if (ok)
		find_sites(&writer);
	for (size_t i = 0; ok && i < report->profile.stacks.count; i++)
		ok = add_stack(&writer, &report->profile.stacks.all[i]);
	if (ok &&
	    (costs = array_new(writer.costs.row_count, sizeof(*costs))) !=
		NULL) {
		close_calls(&writer, 0);
		put_header(out, report, view->title);
		put_costs(&writer, costs);
	} else {
		outbuf_fail(out, ENOMEM);
	}
	free(costs);
	free(writer.functions);
	free(writer.sites);
	free(writer.is_entered);
	free(writer.open);
	free(writer.is_introduced);
	table_release(&writer.costs);
}
