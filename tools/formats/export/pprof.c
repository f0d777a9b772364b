/* SPDX-License-Identifier: BSD-2-Clause */
/* A profile for pprof: samples, and where the rates are known, events too. */
#include <errno.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/table.h"
#include "tools/formats/caption.h"
#include "tools/formats/escape.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"
#include "tools/report/scores.h"

#include "libraries.h"
#include "protobuf.h"

/* The fields of a Profile in pprof's profile.proto. */
enum profile_field {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_TIME = 9,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE
};

/* A failure is left in the text, and the numbers are then of no use. */
struct pprof {
	struct outbuf *out;
	const struct frames *frames;
	struct table strings, locations, functions;
	struct libraries libraries;
	struct outbuf message, part, escaped;
};

/* In the order of their messages' fields, after the id. */
struct function_key {
	uint32_t name, symbol, file, line;
};

enum mapping_field {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES
};

enum location_field {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE
};

enum line_field {
	LINE_FUNCTION = 1,
	LINE_NUMBER
};

/* What the locations of a mapping have shown of it. */
struct use {
	uint64_t first, last;
	bool has_lines;
};

static uint32_t
checked(struct pprof *pprof, uint32_t row)
{
	if (row == TABLE_NO_ROW)
		outbuf_fail(pprof->out, ENOMEM);
	return (row);
}

/*
 * These number things as they first appear. A location is outermost first.
 * Readers refuse what is not UTF-8, and print the rest on terminals.
 */
static uint32_t
pprof_string(struct pprof *pprof, const char *string)
{
	pprof->escaped.size = 0;
	outbuf_escape(&pprof->escaped, DIALECT_TERMINAL,
	    string == NULL ? "" : string);
	string = outbuf_string(&pprof->escaped);
	outbuf_fail(pprof->out, pprof->escaped.error);
	return (checked(pprof, strtab_add(&pprof->strings, string)));
}

static void
pprof_start(struct pprof *pprof, struct outbuf *out,
    const struct frames *frames)
{
	*pprof = (struct pprof){ .out = out,
		.frames = frames,
		.message = { .fd = OUTBUF_IN_MEMORY },
		.part = { .fd = OUTBUF_IN_MEMORY },
		.escaped = { .fd = OUTBUF_IN_MEMORY } };
	pprof_string(pprof, "");
}

/* These number things as they first appear. A location is outermost first. */
static uint32_t
pprof_mapping(struct pprof *pprof, const struct frame *frame)
{
	if (frame->image == NULL)
		return (0);
	return (1 + checked(pprof, libraries_add(&pprof->libraries, frame)));
}

/* These number things as they first appear. A location is outermost first. */
static uint32_t
pprof_location(struct pprof *pprof, const uint32_t *frames, size_t count)
{
	return (1 +
	    checked(pprof,
		table_add(&pprof->locations, frames, count * sizeof(*frames),
		    0)));
}

/* pprof takes a line to lie in its function's file. */
static uint32_t
function_of(struct pprof *pprof, const struct frame *frame)
{
	struct pmcimage_position declared = frame->function.declaration;
	const char *file = frame->function.position.file;
	struct function_key key;

	if (file == NULL)
		file = declared.file;
	key.name = pprof_string(pprof, frame->name);
	key.symbol = pprof_string(pprof, frame->function.symbol);
	key.file = pprof_string(pprof, file);
	key.line = declared.file != NULL && strcmp(declared.file, file) == 0 ?
	    declared.line :
	    0;
	return (1 +
	    checked(pprof, table_add(&pprof->functions, &key, sizeof(key), 0)));
}

static void
note_use(struct use *use, const struct frame *frame)
{
	uint64_t vaddr = frame->place.vaddr;

	use->first = MIN(vaddr, use->first);
	use->last = MAX(vaddr, use->last);
	use->has_lines |= frame->function.position.file != NULL;
}

/* uses has room for every mapping, and for none at index 0. */
static void
put_location(struct pprof *pprof, uint32_t row, struct use *uses)
{
	const uint32_t *frames = table_key(&pprof->locations, row);
	const struct frame *outermost = &pprof->frames->all[frames[0]];
	uint32_t mapping = pprof_mapping(pprof, outermost);

	proto_number(&pprof->message, LOCATION_ID, 1 + row);
	proto_number(&pprof->message, LOCATION_MAPPING, mapping);
	proto_number(&pprof->message, LOCATION_ADDRESS, outermost->place.vaddr);
	for (size_t i = pprof->locations.rows[row].size / sizeof(*frames);
	     i-- > 0;) {
		const struct frame *frame = &pprof->frames->all[frames[i]];

		note_use(&uses[mapping], frame);
		proto_number(&pprof->part, LINE_FUNCTION,
		    function_of(pprof, frame));
		proto_number(&pprof->part, LINE_NUMBER,
		    frame->function.position.line);
		proto_nest(&pprof->message, LOCATION_LINE, &pprof->part);
	}
	proto_nest(pprof->out, PROFILE_LOCATION, &pprof->message);
}

static void
put_mapping(struct pprof *pprof, uint32_t id, struct use use)
{
	const struct library *library = &pprof->libraries.all[id - 1];
	struct pmcimage_code code = library->code;
	struct outbuf *message = &pprof->message;

	if (use.first < code.start) {
		code.offset -= code.start - use.first <= code.offset ?
		    code.start - use.first :
		    code.offset;
		code.start = use.first;
	}
	proto_number(message, MAPPING_ID, id);
	proto_number(message, MAPPING_START, code.start);
	proto_number(message, MAPPING_LIMIT,
	    use.last < code.end ? code.end : use.last + 1);
	proto_number(message, MAPPING_OFFSET, code.offset);
	proto_number(message, MAPPING_FILE,
	    pprof_string(pprof, library->info->path));
	proto_number(message, MAPPING_BUILD_ID,
	    pprof_string(pprof, library_build_id(library)));
	proto_number(message, MAPPING_HAS_FUNCTIONS, true);
	for (unsigned field = MAPPING_HAS_FILES; field <= MAPPING_HAS_INLINES;
	     field++)
		proto_number(message, field, use.has_lines);
	proto_nest(pprof->out, PROFILE_MAPPING, message);
}

static void
put_places(struct pprof *pprof)
{
	size_t count = pprof->frames->count + 1;
	struct use *uses = array_new(count, sizeof(*uses));

	if (uses == NULL) {
		outbuf_fail(pprof->out, ENOMEM);
		return;
	}
	for (size_t i = 0; i < count; i++)
		uses[i].first = UINT64_MAX;
	for (uint32_t i = 0; i < pprof->locations.row_count; i++)
		put_location(pprof, i, uses);
	for (uint32_t id = 1; id <= pprof->libraries.images.row_count; id++)
		put_mapping(pprof, id, uses[id]);
	free(uses);
}

static void
put_function(struct pprof *pprof, uint32_t row)
{
	const struct function_key *key = table_key(&pprof->functions, row);
	const uint32_t fields[] = { 1 + row, key->name, key->symbol, key->file,
		key->line };

	for (size_t i = 0; i < nitems(fields); i++)
		proto_number(&pprof->message, 1 + i, fields[i]);
	proto_nest(pprof->out, PROFILE_FUNCTION, &pprof->message);
}

/* Writes the tables, and releases all. */
static void
pprof_finish(struct pprof *pprof)
{
	put_places(pprof);
	for (uint32_t i = 0; i < pprof->functions.row_count; i++)
		put_function(pprof, i);
	for (uint32_t i = 0; i < pprof->strings.row_count; i++) {
		const char *string = strtab_text(&pprof->strings, i);

		proto_bytes(pprof->out, PROFILE_STRING, string, strlen(string));
	}
	table_release(&pprof->strings);
	table_release(&pprof->locations);
	table_release(&pprof->functions);
	libraries_release(&pprof->libraries);
	free(pprof->message.bytes);
	free(pprof->part.bytes);
	free(pprof->escaped.bytes);
}

enum type_field {
	TYPE_NAME = 1,
	TYPE_UNIT
};

enum sample_field {
	SAMPLE_LOCATIONS = 1,
	SAMPLE_VALUES,
	SAMPLE_LABEL
};

enum label_field {
	LABEL_KEY = 1,
	LABEL_STRING,
	LABEL_NUMBER,
	LABEL_UNIT
};

static void
put_type(struct pprof *pprof, unsigned field, uint32_t name, const char *unit)
{
	proto_number(&pprof->message, TYPE_NAME, name);
	proto_number(&pprof->message, TYPE_UNIT, pprof_string(pprof, unit));
	proto_nest(pprof->out, field, &pprof->message);
}

/* Of the text so far, which it empties. */
static uint32_t
string_of(struct pprof *pprof, struct outbuf *words)
{
	uint32_t string = pprof_string(pprof, outbuf_string(words));

	outbuf_fail(pprof->out, words->error);
	words->size = 0;
	return (string);
}

/* The greatest, as pprof has it when it merges. */
static uint64_t
period_of(const struct report *report)
{
	uint64_t period = 0;

	for (uint32_t i = 0; i < report->profile.labels.row_count; i++)
		if (report->profile.labels.rows[i].count > 0 &&
		    labels_at(&report->profile.labels, i)->rate > period)
			period = labels_at(&report->profile.labels, i)->rate;
	return (period);
}

static uint64_t
nanoseconds(double seconds)
{
	return (seconds < 9e9 ? (uint64_t)(seconds * 1e9 + 0.5) : 0);
}

static void
put_header(struct pprof *pprof, const struct report *report, bool has_events)
{
	uint32_t samples = pprof_string(pprof, "samples"), events;
	struct outbuf *out = pprof->out, *words = &pprof->part;
	const char *unit = report->series->is_of_bytes ? "bytes" : "count";

	describe_identifier(words, report->series->event);
	events = string_of(pprof, words);
	put_type(pprof, PROFILE_SAMPLE_TYPE, samples, "count");
	if (has_events)
		put_type(pprof, PROFILE_SAMPLE_TYPE, events, unit);
	proto_number(out, PROFILE_DEFAULT_TYPE,
	    report->series->is_weighted ? events : samples);
	put_type(pprof, PROFILE_PERIOD_TYPE, events, unit);
	proto_number(out, PROFILE_PERIOD, has_events ? period_of(report) : 0);
	proto_number(out, PROFILE_TIME,
	    nanoseconds(report->sides->extent.start));
	proto_number(out, PROFILE_DURATION,
	    nanoseconds(report->sides->extent.seconds));
	for (size_t i = 0; i < caption_lines(report); i++) {
		caption_put_line(words, DIALECT_RAW, report, i);
		proto_number(out, PROFILE_COMMENT, string_of(pprof, words));
	}
	for (size_t i = 0; i < caption_warnings(report); i++) {
		caption_put_warning(words, DIALECT_RAW, report, i);
		proto_number(out, PROFILE_COMMENT, string_of(pprof, words));
	}
}

/* A number of 0 is kept only if it has a unit. */
static void
put_label(struct pprof *pprof, const char *key, const char *string,
    int64_t number)
{
	if (string != NULL && string[0] == '\0')
		return;
	proto_number(&pprof->part, LABEL_KEY, pprof_string(pprof, key));
	if (string != NULL) {
		proto_number(&pprof->part, LABEL_STRING,
		    pprof_string(pprof, string));
	} else {
		proto_number(&pprof->part, LABEL_NUMBER, number);
		proto_number(&pprof->part, LABEL_UNIT,
		    pprof_string(pprof, key));
	}
	proto_nest(&pprof->message, SAMPLE_LABEL, &pprof->part);
}

static void
put_labels(struct pprof *pprof, const struct labels *labels,
    unsigned label_mask)
{
	put_label(pprof, "process", labels->process, 0);
	put_label(pprof, "thread", labels->thread, 0);
	put_label(pprof, "jail", labels->jail, 0);
	if (label_mask & BY_PID)
		put_label(pprof, "pid", NULL, labels->pid);
	if (labels->tid != 0)
		put_label(pprof, "tid", NULL, labels->tid);
	if (label_mask & BY_CPU)
		put_label(pprof, "cpu", NULL, labels->cpu);
}

static void
put_locations(struct pprof *pprof, const struct stack *stack)
{
	const struct frame *all = pprof->frames->all;

	for (uint32_t end = stack->depth, first; end > 0; end = first) {
		for (first = end - 1; first > 0 &&
		     frame_continues(&all[stack->frames[first - 1]],
			 &all[stack->frames[first]]);
		     first--)
			;
		proto_varint(&pprof->part,
		    pprof_location(pprof, stack->frames + first, end - first));
	}
	proto_nest(&pprof->message, SAMPLE_LOCATIONS, &pprof->part);
}

/* Whether every rate is known, and the events add up to what pprof can hold. */
static bool
can_count_events(const struct report *report)
{
	return (!report->series->rates.has_unknown &&
	    (report->series->is_weighted || report->series->samples == 0 ||
		period_of(report) <= INT64_MAX / report->series->samples));
}

/*
 * pprof takes the first mapping for the program, so it is the hottest leaf's.
 */
static void
map_first(struct pprof *pprof, const struct report *report)
{
	const struct stack *stacks = report->profile.stacks.all;
	struct score *scores =
	    scores_count((struct stack_range){ .all = stacks,
			     .count = report->profile.stacks.count },
		NULL, report->profile.frames.count);
	size_t best = stack_leaf(stacks);

	if (scores == NULL) {
		outbuf_fail(pprof->out, ENOMEM);
		return;
	}
	for (size_t i = 0; i < report->profile.frames.count; i++)
		if (report->profile.frames.all[i].image != NULL &&
		    scores[i].self > scores[best].self)
			best = i;
	pprof_mapping(pprof, &report->profile.frames.all[best]);
	free(scores);
}

void
pprof_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	bool has_events = can_count_events(report);
	struct pprof pprof;

	pprof_start(&pprof, out, &report->profile.frames);
	put_header(&pprof, report, has_events);
	if (report->profile.stacks.count > 0)
		map_first(&pprof, report);
	for (size_t i = 0; i < report->profile.stacks.count && out->error == 0;
	     i++) {
		const struct stack *stack = &report->profile.stacks.all[i];
		const struct labels *labels = labels_at(&report->profile.labels,
		    stack->group);

		put_locations(&pprof, stack);
		proto_varint(&pprof.part, stack->count);
		if (has_events)
			proto_varint(&pprof.part, stack->count * labels->rate);
		proto_nest(&pprof.message, SAMPLE_VALUES, &pprof.part);
		put_labels(&pprof, labels, view->label_mask);
		proto_nest(out, PROFILE_SAMPLE, &pprof.message);
	}
	pprof_finish(&pprof);
}
