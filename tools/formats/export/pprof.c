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

#include "libraries.h"
#include "protobuf.h"

#define AHEAD ((size_t)8) /* stacks to prefetch */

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
	struct table texts;	/* as they came -> their strings */
	uint32_t *function_ids; /* by frame; 0 until it is known */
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
	LOCATION_LINE /* a function and a line */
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
 * This and the next three number things as they first appear.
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

/* Returns false if out of memory. */
static bool
pprof_start(struct pprof *pprof, struct outbuf *out,
    const struct frames *frames)
{
	*pprof = (struct pprof){ .out = out,
		.frames = frames,
		.function_ids = array_new(frames->count, sizeof(uint32_t)),
		.message = { .fd = OUTBUF_IN_MEMORY },
		.part = { .fd = OUTBUF_IN_MEMORY },
		.escaped = { .fd = OUTBUF_IN_MEMORY } };
	if (pprof->function_ids != NULL)
		pprof_string(pprof, "");
	return (pprof->function_ids != NULL);
}

static uint32_t
pprof_mapping(struct pprof *pprof, const struct frame *frame)
{
	if (frame->image == NULL)
		return (0);
	return (1 + checked(pprof, libraries_add(&pprof->libraries, frame)));
}

/* A location is outermost first. */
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

static bool
is_same_function(const struct frame *a, const struct frame *b)
{
	return (a->function.symbol == b->function.symbol &&
	    a->function.position.file == b->function.position.file &&
	    compare_positions(a->function.declaration,
		b->function.declaration) == 0 &&
	    strcmp(a->name, b->name) == 0);
}

/* Neighbouring frames are mostly of one function, so they get its id too. */
static uint32_t
function_id_of(struct pprof *pprof, uint32_t index)
{
	const struct frame *all = pprof->frames->all;
	uint32_t *ids = pprof->function_ids, first = index, end = index + 1, id;

	if (ids[index] != 0 || pprof->out->error != 0)
		return (ids[index]);
	while (first > 0 && is_same_function(&all[first - 1], &all[index]))
		first--;
	while (end < pprof->frames->count &&
	    is_same_function(&all[end], &all[index]))
		end++;
	for (id = function_of(pprof, &all[index]); first < end; first++)
		ids[first] = id;
	return (id);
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
		proto_numbers(&pprof->message, LOCATION_LINE,
		    (const uint64_t[]){ function_id_of(pprof, frames[i]),
			frame->function.position.line },
		    2);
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
	const uint64_t fields[] = { 1 + row, key->name, key->symbol, key->file,
		key->line };

	proto_numbers(pprof->out, PROFILE_FUNCTION, fields, nitems(fields));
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
	table_release(&pprof->texts);
	free(pprof->function_ids);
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

/* The strings of the keys. A Label has a key, a string, a number and a unit. */
struct label_keys {
	uint32_t process, thread, jail, pid, tid, cpu;
};

/* `text` is a member of struct labels, which is padded with zeros to `size`. */
static void
put_text_label(struct pprof *pprof, uint32_t key, const char *text, size_t size)
{
	uint32_t row;
	uint64_t *string;

	if (text[0] == '\0' ||
	    (row = checked(pprof, table_add(&pprof->texts, text, size, 0))) ==
		TABLE_NO_ROW)
		return;
	string = &pprof->texts.rows[row].count;
	if (*string == 0)
		*string = pprof_string(pprof, text);
	proto_numbers(&pprof->message, SAMPLE_LABEL,
	    (const uint64_t[]){ key, *string }, 2);
}

/* A number of 0 is kept only if it has a unit. */
static void
put_number_label(struct pprof *pprof, uint32_t key, int64_t number)
{
	proto_numbers(&pprof->message, SAMPLE_LABEL,
	    (const uint64_t[]){ key, 0, number, key }, 4);
}

static void
put_labels(struct pprof *pprof, const struct label_keys *keys,
    const struct labels *labels, unsigned label_mask)
{
	put_text_label(pprof, keys->process, labels->process,
	    sizeof(labels->process));
	put_text_label(pprof, keys->thread, labels->thread,
	    sizeof(labels->thread));
	put_text_label(pprof, keys->jail, labels->jail,
	    labels_size(labels) - offsetof(struct labels, jail));
	if (label_mask & BY_PID)
		put_number_label(pprof, keys->pid, labels->pid);
	if (labels->tid != 0)
		put_number_label(pprof, keys->tid, labels->tid);
	if (label_mask & BY_CPU)
		put_number_label(pprof, keys->cpu, labels->cpu);
}

/* The locations of the latest stack, root first. The next shares most. */
struct locations {
	struct stack stack;
	struct outbuf field; /* of a sample with them */
	uint32_t count;
	uint64_t ids[STACK_DEPTH_MAX];	/* from the end, leaf first */
	uint32_t ends[STACK_DEPTH_MAX]; /* in the stack's frames */
};

static void
find_locations(struct pprof *pprof, struct locations *last,
    const struct stack *stack)
{
	const struct frame *all = pprof->frames->all;
	uint32_t shared = stack_shared_depth(&last->stack, stack), first;

	if (shared == stack->depth && shared == last->stack.depth)
		return;
	while (last->count > 0 && last->ends[last->count - 1] >= shared)
		last->count--;
	first = last->count == 0 ? 0 : last->ends[last->count - 1];
	for (uint32_t end = first + 1; first < stack->depth; end++) {
		if (end < stack->depth &&
		    frame_continues(&all[stack->frames[end - 1]],
			&all[stack->frames[end]]))
			continue;
		last->ends[last->count++] = end;
		last->ids[STACK_DEPTH_MAX - last->count] = pprof_location(pprof,
		    stack->frames + first, end - first);
		first = end;
	}
	last->stack = *stack;
	last->field.size = 0;
	proto_packed(&last->field, SAMPLE_LOCATIONS,
	    last->ids + STACK_DEPTH_MAX - last->count, last->count);
	outbuf_fail(pprof->out, last->field.error);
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
	const struct stacks *stacks = &report->profile.stacks;
	const struct frames *frames = &report->profile.frames;
	uint64_t *selves = array_new(frames->count, sizeof(*selves));
	size_t best = 0;

	if (selves == NULL) {
		outbuf_fail(pprof->out, ENOMEM);
		return;
	}
	for (size_t i = 0; i < stacks->count; i++)
		selves[stack_leaf(&stacks->all[i])] += stacks->all[i].count;
	for (size_t i = 0; i < frames->count; i++) {
		if (frames->all[i].image == NULL)
			selves[i] = 0;
		if (selves[i] > selves[best])
			best = i;
	}
	if (selves[best] > 0)
		pprof_mapping(pprof, &frames->all[best]);
	free(selves);
}

/* The frames and the labels of consecutive stacks lie far apart. */
PREFETCHER void
prefetch_after(const struct profile *profile, size_t index)
{
	const struct stack *all = profile->stacks.all + index;

	if (index + 2 * AHEAD >= profile->stacks.count)
		return;
	__builtin_prefetch(&profile->labels.rows[all[2 * AHEAD].group]);
	for (size_t at = 0; at <= sizeof(struct labels); at += 64) {
		__builtin_prefetch((const char *)all[AHEAD].frames + at);
		__builtin_prefetch((const char *)labels_at(&profile->labels,
				       all[AHEAD].group) +
		    at);
	}
}

static void
put_samples(struct pprof *pprof, const struct report *report,
    unsigned label_mask, bool has_events)
{
	const struct profile *profile = &report->profile;
	struct locations *locations = calloc(1, sizeof(*locations));
	struct label_keys keys = { .process = pprof_string(pprof, "process") };

	keys.thread = pprof_string(pprof, "thread");
	keys.jail = pprof_string(pprof, "jail");
	keys.pid = pprof_string(pprof, "pid");
	keys.tid = pprof_string(pprof, "tid");
	keys.cpu = pprof_string(pprof, "cpu");
	if (locations == NULL) {
		outbuf_fail(pprof->out, ENOMEM);
		return;
	}
	locations->field.fd = OUTBUF_IN_MEMORY;
	for (size_t i = 0; i < profile->stacks.count && pprof->out->error == 0;
	     i++) {
		const struct stack *stack = &profile->stacks.all[i];
		const struct labels *labels = labels_at(&profile->labels,
		    stack->group);

		prefetch_after(profile, i);
		find_locations(pprof, locations, stack);
		if (locations->field.size > 0)
			outbuf_put(&pprof->message, locations->field.bytes,
			    locations->field.size);
		proto_packed(&pprof->message, SAMPLE_VALUES,
		    (const uint64_t[]){ stack->count,
			stack->count * labels->rate },
		    1 + has_events);
		put_labels(pprof, &keys, labels, label_mask);
		proto_nest(pprof->out, PROFILE_SAMPLE, &pprof->message);
	}
	free(locations->field.bytes);
	free(locations);
}

void
pprof_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	bool has_events = can_count_events(report);
	struct pprof pprof;

	if (!pprof_start(&pprof, out, &report->profile.frames)) {
		outbuf_fail(out, ENOMEM);
		return;
	}
	put_header(&pprof, report, has_events);
	map_first(&pprof, report);
	put_samples(&pprof, report, view->label_mask, has_events);
	pprof_finish(&pprof);
}
