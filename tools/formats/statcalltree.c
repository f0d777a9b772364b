/* pmcstat -F: functions and their calls, in Callgrind's format. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "compat/array.h"
#include "tools/profile/calls.h"

#include "digits.h"
#include "phrases.h"
#include "statstyle.h"

#define EVENT_LENGTH_MAX 39

struct writer {
	struct text *text;
	const struct table *groups;
	struct calls calls;
	struct text value;
};

/*
 * Readers confuse columns of one name, so among several the index is not cut.
 */
static void
put_event(struct text *text, const struct table *groups, uint32_t index)
{
	const char *event = group_at(groups, index)->event;
	char suffix[DIGITS_MAX];
	size_t room = EVENT_LENGTH_MAX, length;
	size_t kept = snprintf(suffix, sizeof(suffix), "_%" PRIu32, index);

	length = strnlen(event, groups->row_count > 1 ? room - kept : room);
	TEXT_PUT(text, " ");
	for (size_t i = 0; i < length; i++)
		text_put(text,
		    isalnum((unsigned char)event[i]) ? &event[i] : "_", 1);
	text_put(text, suffix, strnlen(suffix, room - length));
}

static void
put_header(struct text *text, const struct table *groups)
{
	text_puts(text,
	    "version: 1\ncreator: pmcstat\npositions: instr line\nevents:");
	for (uint32_t i = 0; i < groups->row_count; i++)
		put_event(text, groups, i);
	text_puts(text, "\nsummary:");
	for (uint32_t i = 0; i < groups->row_count; i++)
		text_printf(text, " %" PRIu64, groups->rows[i].count);
	text_puts(text, "\n");
}

/* Takes the value. One that starts as "(1" would be read as a reference. */
static void
put_value(struct writer *writer, const char *key)
{
	const char *value = text_string(&writer->value);

	text_fail(writer->text, writer->value.error);
	text_puts(writer->text, key);
	if (value[0] == '(' && isdigit((unsigned char)value[1])) {
		TEXT_PUT(writer->text, "\\x28");
		value++;
	}
	text_puts(writer->text, value);
	TEXT_PUT(writer->text, "\n");
	writer->value.size = 0;
}

static void
put_names(struct writer *writer, const struct function *function,
    bool is_callee)
{
	const char *file = function->position.file;
	struct text *value = &writer->value;

	describe_path(value, function->frame->image, "???");
	put_value(writer, is_callee ? "cob=" : "ob=");
	text_escape(value, DIALECT_TERMINAL, file == NULL ? "???" : file);
	put_value(writer, is_callee ? "cfi=" : "fl=");
	if (function->inlined != NULL) {
		describe_symbol(value, function->inlined);
		TEXT_PUT(value, "@");
	}
	if (file != NULL)
		describe_symbol(value, function->frame->name);
	else
		text_escape(value, DIALECT_TERMINAL, function->frame->name);
	put_value(writer, is_callee ? "cfn=" : "fn=");
}

static uint64_t
start_of(const struct function *function)
{
	return (function->frame == NULL ? 0 : function->frame->function.start);
}

/* NO_ITEM costs nothing. */
static void
put_costs(struct writer *writer, uint64_t vaddr, uint32_t line, uint32_t item)
{
	uint32_t count = writer->groups->row_count;
	char *at = text_reserve(writer->text, ((size_t)count + 2) * PC_MAX);

	if (at == NULL)
		return;
	at = put_unsigned(PUT(put_hex(PUT(at, "0x"), vaddr), " "), line);
	for (uint32_t i = 0; i < count; i++)
		at = put_unsigned(PUT(at, " "),
		    calls_cost(&writer->calls, item, i));
	text_extend(writer->text, PUT(at, "\n"));
}

static void
put_self(struct writer *writer, const struct function *function)
{
	const struct item *items = writer->calls.items;

	if (function->frame == NULL) {
		TEXT_PUT(writer->text, "fn=root\n");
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
put_call(struct writer *writer, const struct function *caller, uint32_t index)
{
	const struct item *call = &writer->calls.items[index];
	const struct function *callee = &writer->calls.functions[call->callee];

	put_names(writer, callee, true);
	text_printf(writer->text,
	    "calls=%" PRIu64 " 0x%" PRIx64 " %" PRIu32 "\n", call->calls,
	    start_of(callee), callee->position.line);
	put_costs(writer, start_of(caller), caller->position.line, index);
}

/* Breadth first. The queue starts with the root, which nothing calls. */
static void
put_functions(struct writer *writer, uint32_t *queue, bool *is_queued)
{
	const struct calls *calls = &writer->calls;

	queue[0] = CALLS_ROOT;
	for (size_t at = 0, end = 1; at < end && writer->text->error == 0;
	     at++) {
		const struct function *function = &calls->functions[queue[at]];

		put_self(writer, function);
		for (uint32_t i = function->calls.first; i != NO_ITEM;
		     i = calls->items[i].next) {
			uint32_t callee = calls->items[i].callee;

			put_call(writer, function, i);
			if (!is_queued[callee])
				queue[end++] = callee;
			is_queued[callee] = true;
		}
	}
}

struct pmclog_error
stat_calltree_replay(struct text *text, const struct profile *profile,
    const struct style *style)
{
	struct writer writer = { text, &profile->groups,
		.value = { TEXT_IN_MEMORY } };
	struct pmclog_error error = calls_find(&writer.calls, profile);
	size_t count = writer.calls.function_count;
	uint32_t *queue = array_new(count, sizeof(*queue));
	bool *is_queued = array_new(count, sizeof(*is_queued));

	(void)style;
	if (queue == NULL || is_queued == NULL) {
		text_fail(text, ENOMEM);
	} else if (error.fault == PMCLOG_FAULT_NONE) {
		put_header(text, writer.groups);
		put_functions(&writer, queue, is_queued);
	}
	free(queue);
	free(is_queued);
	free(writer.value.bytes);
	calls_release(&writer.calls);
	return (error);
}
