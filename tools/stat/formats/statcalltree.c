/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcstat -F: functions and their calls, in Callgrind's format. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "tools/formats/digits.h"
#include "tools/formats/phrases.h"

#include "calls.h"
#include "statstyle.h"

#define EVENT_LENGTH_MAX 39

/*
 * Each line has every column, nearly all of them zero. So more counters than
 * this share a column for each event, and more events get a part each.
 */
#define COLUMNS_MAX 256

struct column {
	uint32_t group; /* the first of those in it */
	uint64_t samples;
};

struct writer {
	struct outbuf *out;
	const struct table *groups;
	struct calls calls;
	struct outbuf value;
	struct column *columns;
	uint32_t column_count;
	uint32_t first, end; /* the columns of this part */
};

/*
 * Readers confuse columns of one name, so among several the index is not cut.
 */
static void
put_event(struct writer *writer, uint32_t index)
{
	const char *event =
	    labels_at(writer->groups, writer->columns[index].group)->event;
	struct outbuf *out = writer->out;
	char suffix[DIGITS_MAX];
	size_t room = EVENT_LENGTH_MAX, length;
	size_t kept = snprintf(suffix, sizeof(suffix), "_%" PRIu32, index);

	length = strnlen(event, writer->column_count > 1 ? room - kept : room);
	OUTBUF_PUT(out, " ");
	for (size_t i = 0; i < length; i++)
		outbuf_put(out,
		    isalnum((unsigned char)event[i]) ? &event[i] : "_", 1);
	outbuf_put(out, suffix, strnlen(suffix, room - length));
}

static void
put_header(struct writer *writer)
{
	struct outbuf *out = writer->out;

	outbuf_puts(out, "positions: instr line\nevents:");
	for (uint32_t i = writer->first; i < writer->end; i++)
		put_event(writer, i);
	outbuf_puts(out, "\nsummary:");
	for (uint32_t i = writer->first; i < writer->end; i++)
		outbuf_printf(out, " %" PRIu64, writer->columns[i].samples);
	outbuf_puts(out, "\n");
}

/* Takes the value. One that starts as "(1" would be read as a reference. */
static void
put_value(struct writer *writer, const char *key)
{
	const char *value = outbuf_string(&writer->value);

	outbuf_fail(writer->out, writer->value.error);
	outbuf_puts(writer->out, key);
	if (value[0] == '(' && isdigit((unsigned char)value[1])) {
		OUTBUF_PUT(writer->out, "\\x28");
		value++;
	}
	outbuf_puts(writer->out, value);
	OUTBUF_PUT(writer->out, "\n");
	writer->value.size = 0;
}

static void
put_names(struct writer *writer, const struct stat_function *function,
    bool is_callee)
{
	const char *file = function->position.file;
	struct outbuf *value = &writer->value;

	describe_path(value, function->frame->image, "???");
	put_value(writer, is_callee ? "cob=" : "ob=");
	outbuf_escape(value, DIALECT_TERMINAL, file == NULL ? "???" : file);
	put_value(writer, is_callee ? "cfi=" : "fl=");
	if (function->inlined != NULL) {
		describe_symbol(value, function->inlined);
		OUTBUF_PUT(value, "@");
	}
	if (file != NULL)
		describe_symbol(value, function->frame->name);
	else
		outbuf_escape(value, DIALECT_TERMINAL, function->frame->name);
	put_value(writer, is_callee ? "cfn=" : "fn=");
}

static uint64_t
start_of(const struct stat_function *function)
{
	return (function->frame == NULL ? 0 : function->frame->function.start);
}

/* NO_ITEM costs nothing. */
static void
put_costs(struct writer *writer, uint64_t vaddr, uint32_t line, uint32_t item)
{
	size_t count = writer->end - writer->first;
	bool keeps_zeros = writer->groups->row_count <= COLUMNS_MAX;
	char *at = outbuf_reserve(writer->out, (count + 2) * PC_MAX), *end;

	if (at == NULL)
		return;
	end = at = put_unsigned(PUT(put_hex(PUT(at, "0x"), vaddr), " "), line);
	for (uint32_t i = writer->first; i < writer->end; i++) {
		uint64_t cost = calls_cost(&writer->calls, item,
		    writer->columns[i].group);

		at = put_unsigned(PUT(at, " "), cost);
		if (cost > 0 || keeps_zeros || i == writer->first)
			end = at;
	}
	outbuf_extend(writer->out, PUT(end, "\n"));
}

static void
put_self(struct writer *writer, const struct stat_function *function)
{
	const struct call_item *items = writer->calls.items;

	if (function->frame == NULL) {
		OUTBUF_PUT(writer->out, "fn=root\n");
		put_costs(writer, 0, 1, NO_ITEM);
		return;
	}
	put_names(writer, function, false);
	if (function->sites.first == NO_ITEM)
		put_costs(writer, start_of(function), function->position.line,
		    NO_ITEM);
	for (uint32_t i = function->sites.first; i != NO_ITEM;
	     i = items[i].next)
		put_costs(writer, items[i].vaddr, items[i].line, i);
}

static void
put_call(struct writer *writer, uint32_t index, uint64_t calls)
{
	const struct call_item *call = &writer->calls.items[index];
	const struct stat_function *caller =
	    &writer->calls.functions[call->function];
	const struct stat_function *callee =
	    &writer->calls.functions[call->callee];

	put_names(writer, callee, true);
	outbuf_printf(writer->out,
	    "calls=%" PRIu64 " 0x%" PRIx64 " %" PRIu32 "\n", calls,
	    start_of(callee), callee->position.line);
	put_costs(writer, start_of(caller), caller->position.line, index);
}

/* Breadth first. The queue starts with the root, which nothing calls. */
static void
put_functions(struct writer *writer, uint32_t *queue, bool *is_queued)
{
	const struct calls *calls = &writer->calls;

	queue[0] = CALLS_ROOT;
	for (size_t at = 0, end = 1; at < end && writer->out->error == 0;
	     at++) {
		const struct stat_function *function =
		    &calls->functions[queue[at]];

		put_self(writer, function);
		for (uint32_t i = function->calls.first; i != NO_ITEM;
		     i = calls->items[i].next) {
			uint32_t callee = calls->items[i].callee;

			put_call(writer, i, calls->items[i].calls);
			if (!is_queued[callee])
				queue[end++] = callee;
			is_queued[callee] = true;
		}
	}
}

/* Each function below that returns a bool fails only if out of memory. */
static bool
put_one_part(struct writer *writer)
{
	size_t count = writer->calls.function_count;
	uint32_t *queue = array_new(count, sizeof(*queue));
	bool *is_queued = array_new(count, sizeof(*is_queued));
	bool ok = queue != NULL && is_queued != NULL;

	writer->end = writer->column_count;
	if (ok) {
		put_header(writer);
		put_functions(writer, queue, is_queued);
	}
	free(queue);
	free(is_queued);
	return (ok);
}

static void
put_item(struct writer *writer, struct cost_key key, uint32_t *function)
{
	const struct call_item *item = &writer->calls.items[key.item];
	uint64_t cost = calls_cost(&writer->calls, key.item, key.group);

	if (item->function != *function && item->function == CALLS_ROOT)
		OUTBUF_PUT(writer->out, "ob=???\nfl=???\nfn=root\n");
	else if (item->function != *function)
		put_names(writer, &writer->calls.functions[item->function],
		    false);
	*function = item->function;
	if (item->callee == CALLS_ROOT)
		put_costs(writer, item->vaddr, item->line, key.item);
	else
		put_call(writer, key.item, MIN(item->calls, cost));
}

static bool
put_part_per_column(struct writer *writer)
{
	struct cost_key *keys = calls_list_costs(&writer->calls);
	size_t at = 0, count = writer->calls.costs.row_count;

	if (keys == NULL)
		return (false);
	for (uint32_t i = 0; i < writer->column_count; i++) {
		uint32_t function = CALLS_ROOT;

		writer->first = i;
		writer->end = i + 1;
		outbuf_printf(writer->out, "part: %" PRIu32 "\n", i + 1);
		put_header(writer);
		OUTBUF_PUT(writer->out, "ob=???\nfl=???\n");
		put_self(writer, &writer->calls.functions[CALLS_ROOT]);
		while (at < count && keys[at].group == writer->columns[i].group)
			put_item(writer, keys[at++], &function);
	}
	free(keys);
	return (true);
}

static bool
plan_columns(struct writer *writer)
{
	const struct table *groups = writer->groups;
	bool merges = groups->row_count > COLUMNS_MAX;
	uint32_t *firsts = labels_first_alike(groups, true);
	struct column *columns = array_new(groups->row_count, sizeof(*columns));
	bool ok = firsts != NULL && columns != NULL &&
	    (!merges || calls_merge_groups(&writer->calls, firsts));

	writer->columns = columns;
	for (uint32_t i = 0; ok && i < groups->row_count; i++)
		columns[merges ? firsts[i] : i].samples +=
		    groups->rows[i].count;
	for (uint32_t i = 0; ok && i < groups->row_count; i++)
		if (!merges || firsts[i] == i)
			columns[writer->column_count++] = (struct column){
				.group = i,
				.samples = columns[i].samples
			};
	free(firsts);
	return (ok);
}

struct pmclog_error
stat_calltree_replay(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	struct writer writer = { .out = out,
		.groups = &profile->labels,
		.value = { .fd = OUTBUF_IN_MEMORY } };
	struct pmclog_error error = calls_find(&writer.calls, profile);

	(void)stat;
	if (!is_error(error)) {
		outbuf_puts(out, "version: 1\ncreator: pmcstat\n");
		if (!plan_columns(&writer) ||
		    !(writer.column_count > COLUMNS_MAX ?
			    put_part_per_column(&writer) :
			    put_one_part(&writer)))
			outbuf_fail(out, ENOMEM);
	}
	free(writer.columns);
	free(writer.value.bytes);
	calls_release(&writer.calls);
	return (error);
}
