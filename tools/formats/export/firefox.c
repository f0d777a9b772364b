/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The Firefox Profiler's "processed" format. Later viewers upgrade an older
 * version by themselves, so this one need not follow them.
 */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/table.h"
#include "tools/formats/caption.h"
#include "tools/formats/digits.h"
#include "tools/formats/escape.h"
#include "tools/formats/formats.h"
#include "tools/formats/outbuf.h"
#include "tools/report/tracks.h"

#include "libraries.h"

/* All zero is empty. Each key but a string is a row of int32_t, -1 for none. */
struct firefox_data {
	struct table strings, resources, sources, symbols, functions, frames,
	    stacks;
	struct libraries libraries;
	struct table
	    known; /* a struct frame's address counts its row in frames */
	bool failed;
};

#define NONE (-1)
#define BREAKPAD_DIGITS 32

/* A column comes from the keys, in their order, or else is constant. */
struct column {
	const char *name;
	const char *none; /* how NONE is written, or the constant */
	bool is_constant;
};

#define CONSTANT(name, value)     \
	{                         \
		name, value, true \
	}

static int32_t
checked(struct firefox_data *data, uint32_t row)
{
	data->failed |= row > INT32_MAX;
	return (data->failed ? NONE : (int32_t)row);
}

static int32_t
row_of(struct firefox_data *data, struct table *table, const int32_t *key,
    size_t size)
{
	return (checked(data, table_add(table, key, size, 0)));
}

#define ROW(data, table, ...)                                          \
	row_of(data, &(data)->table, (const int32_t[]){ __VA_ARGS__ }, \
	    sizeof((const int32_t[]){ __VA_ARGS__ }))

static int32_t
string_of(struct firefox_data *data, const char *string)
{
	return (checked(data, strtab_add(&data->strings, string)));
}

static int32_t
line_of(struct pmcimage_position position)
{
	return (position.line == 0 || position.line > INT32_MAX ?
		NONE :
		(int32_t)position.line);
}

static int32_t
function_of(struct firefox_data *data, const struct frame *frame)
{
	const char *file = frame_source_file(frame);
	int32_t name = string_of(data, frame->name), resource = NONE,
		source = NONE;

	if (frame->image != NULL)
		resource = ROW(data, resources,
		    string_of(data, frame->image->name));
	if (file != NULL)
		source = ROW(data, sources, string_of(data, file));
	return (ROW(data, functions, name, resource, source,
	    line_of(frame->function.declaration)));
}

/* From the lowest that is loaded. */
static int32_t
address_of(const struct library *library, uint64_t vaddr)
{
	uint64_t address = vaddr - library->code.lowest;

	if (library->code.sections == 0 || address > INT32_MAX)
		return (NONE);
	return ((int32_t)address);
}

static int32_t
symbol_of(struct firefox_data *data, const struct frame *frame, int32_t library)
{
	struct pmcimage_symbol symbol;
	int32_t address;

	if (pmcimage_symbol_at(frame->place.image, frame->place.vaddr,
		&symbol) <= 0 ||
	    (address = address_of(&data->libraries.all[library],
		 symbol.start)) == NONE)
		return (NONE);
	return (ROW(data, symbols, library, address,
	    string_of(data, symbol.name)));
}

/* A line of another file than its function's would be shown in that one. */
static int32_t
frame_of(struct firefox_data *data, const struct frame *frame)
{
	struct pmcimage_position position = frame->function.position;
	const char *declared = frame->function.declaration.file;
	int32_t function = function_of(data, frame), line = line_of(position);
	int32_t library = NONE, address = NONE, symbol = NONE;

	if (line != NONE && declared != NULL &&
	    strcmp(declared, position.file) != 0)
		line = NONE;
	if (frame->image != NULL &&
	    (library = checked(data, libraries_add(&data->libraries, frame))) !=
		NONE) {
		address = address_of(&data->libraries.all[library],
		    frame->place.vaddr);
		symbol = symbol_of(data, frame, library);
	}
	return (ROW(data, frames, address, library, frame->level - 1,
	    frame->image == NULL ? 0 : 1 + (int32_t)frame->image->kind,
	    function, symbol, line));
}

/* For a struct stack_maker. */
static uint32_t
firefox_extend_stack(void *context, uint32_t stack, const struct frame *frame)
{
	struct firefox_data *data = context;
	uintptr_t key = (uintptr_t)frame;
	uint32_t row = table_find(&data->known, &key, sizeof(key));
	int32_t made;

	if (row == TABLE_NO_ROW &&
	    (row = table_add(&data->known, &key, sizeof(key),
		 frame_of(data, frame))) == TABLE_NO_ROW)
		return (TABLE_NO_ROW);
	made = ROW(data, stacks, (int32_t)data->known.rows[row].count,
	    stack == NO_STACK ? NONE : (int32_t)stack);
	return (data->failed ? TABLE_NO_ROW : (uint32_t)made);
}

/*
 * The value of "categories", which the frames refer to. In the order of enum
 * pmcimage_kind, after the default, which must be grey.
 */
static void
firefox_put_categories(struct outbuf *out)
{
	static const char *const categories[][2] = { { "Other", "grey" },
		{ "User", "blue" }, { "Kernel", "orange" },
		{ "Module", "yellow" }, { "JIT", "green" } };

	for (size_t i = 0; i < nitems(categories); i++)
		outbuf_printf(out,
		    "%c{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
		    i == 0 ? '[' : ',', categories[i][0], categories[i][1]);
	outbuf_puts(out, "]");
}

static void
put_value(struct outbuf *out, int32_t value, const char *none)
{
	if (value == NONE)
		outbuf_puts(out, none);
	else
		outbuf_unsigned(out, value);
}

/* A column with no way to write NONE has the distances back to its rows. */
static void
put_column(struct outbuf *out, const struct table *table,
    const struct column *column, size_t index)
{
	outbuf_printf(out, ",\"%s\":[", column->name);
	for (uint32_t row = 0; row < table->row_count; row++) {
		const int32_t *key = table_key(table, row);
		int32_t value = column->is_constant ? NONE : key[index];

		if (column->none == NULL)
			value = value == NONE ? 0 : (int32_t)row - value;
		if (row > 0)
			OUTBUF_PUT(out, ",");
		put_value(out, value, column->none);
	}
	outbuf_puts(out, "]");
}

static void
put_tables(struct outbuf *out, const struct firefox_data *data)
{
	static const struct table empty;
	const struct {
		const char *name;
		const struct table *table;
		struct column columns[12];
	} tables[] = {
		{ "stackTable", &data->stacks,
		    { { .name = "frame", .none = "" },
			{ .name = "prefixOffset" } } },
		{ "frameTable", &data->frames,
		    { { "address", "-1" }, { "lib", "-1" },
			{ "inlineDepth", "" }, { "category", "" },
			{ "func", "" }, { "nativeSymbol", "null" },
			{ "line", "null" }, CONSTANT("subcategory", "0"),
			CONSTANT("innerWindowID", "null"),
			CONSTANT("column", "null"),
			CONSTANT("originalLocation", "null") } },
		{ "funcTable", &data->functions,
		    { { "name", "" }, { "resource", "-1" },
			{ "source", "null" }, { "lineNumber", "null" },
			CONSTANT("columnNumber", "null"),
			CONSTANT("isJS", "false"),
			CONSTANT("relevantForJS", "false"),
			CONSTANT("originalLocation", "null") } },
		{ "resourceTable", &data->resources,
		    { { "name", "" }, CONSTANT("host", "null"),
			CONSTANT("type", "1") } },
		{ "nativeSymbols", &data->symbols,
		    { { "libIndex", "" }, { "address", "" }, { "name", "" },
			CONSTANT("functionSize", "null") } },
		{ "sources", &data->sources,
		    { { "filename", "" }, CONSTANT("id", "null"),
			CONSTANT("startLine", "1"),
			CONSTANT("startColumn", "1"),
			CONSTANT("sourceMapURL", "null"),
			CONSTANT("content", "null") } },
		{ "sourceLocationTable", &empty,
		    { { "source", "" }, { "line", "" }, { "column", "" } } },
	};

	for (size_t i = 0; i < nitems(tables); i++) {
		outbuf_printf(out, "\"%s\":{\"length\":%" PRIu32,
		    tables[i].name, tables[i].table->row_count);
		for (size_t j = 0; tables[i].columns[j].name != NULL; j++)
			put_column(out, tables[i].table, &tables[i].columns[j],
			    j);
		outbuf_puts(out, "},\n");
	}
}

/* A build id's first 16 bytes as a GUID of a little-endian machine, and a 0. */
static void
put_breakpad_id(struct outbuf *out, const char *build_id)
{
	static const uint8_t order[] = { 3, 2, 1, 0, 5, 4, 7, 6 };
	size_t length = strlen(build_id);

	for (size_t i = 0; length > 0 && i <= BREAKPAD_DIGITS; i++) {
		size_t at = i / 2 < nitems(order) ?
		    2 * (size_t)order[i / 2] + i % 2 :
		    i;
		bool has = at < length && i < BREAKPAD_DIGITS &&
		    isxdigit((unsigned char)build_id[at]);

		outbuf_printf(out, "%c",
		    has ? toupper((unsigned char)build_id[at]) : '0');
	}
}

static void
put_library(struct outbuf *out, const struct library *library)
{
	const struct pmcimage_info *image = library->info;
	const char *id = library_build_id(library);
	const char *const members[][2] = { { "{\"name\":", image->name },
		{ ",\"path\":", image->path },
		{ ",\"debugName\":", image->name },
		{ ",\"debugPath\":", image->path }, { ",\"arch\":", "" },
		{ ",\"codeId\":", id[0] == '\0' ? NULL : id } };

	for (size_t i = 0; i < nitems(members); i++) {
		outbuf_puts(out, members[i][0]);
		outbuf_quote(out, members[i][1]);
	}
	outbuf_puts(out, ",\"breakpadId\":\"");
	put_breakpad_id(out, id);
	outbuf_puts(out, "\"}");
}

/* Writes the members "libs" and "shared". */
static void
firefox_put_data(struct outbuf *out, const struct firefox_data *data)
{
	outbuf_puts(out, "\"libs\":[");
	for (uint32_t i = 0; i < data->libraries.images.row_count; i++) {
		outbuf_puts(out, i == 0 ? "" : ",\n");
		put_library(out, &data->libraries.all[i]);
	}
	outbuf_puts(out, "],\n\"shared\":{");
	put_tables(out, data);
	outbuf_puts(out, "\"stringArray\":[");
	for (uint32_t i = 0; i < data->strings.row_count; i++) {
		outbuf_puts(out, i == 0 ? "" : ",");
		outbuf_quote(out, strtab_text(&data->strings, i));
	}
	outbuf_puts(out, "]}");
}

static void
firefox_data_release(struct firefox_data *data)
{
	struct table *tables[] = { &data->strings, &data->resources,
		&data->sources, &data->symbols, &data->functions, &data->frames,
		&data->stacks, &data->known };

	for (size_t i = 0; i < nitems(tables); i++)
		table_release(tables[i]);
	libraries_release(&data->libraries);
}

#define PROCESSED_VERSION 70
#define GECKO_VERSION 36

/* In seconds, where no thread has two samples. */
#define USUAL_INTERVAL 0.001

enum track_column {
	COLUMN_STACK,
	COLUMN_TIME,
	COLUMN_WEIGHT
};

static void
put_remarks(struct outbuf *out, const struct report *report)
{
	outbuf_puts(out, "[{\"label\":\"Samples\",\"entries\":[");
	for (size_t i = 0; i < caption_lines(report); i++) {
		outbuf_printf(out,
		    "%s{\"label\":\"%s\",\"format\":\"string\",\"value\":\"",
		    i == 0 ? "" : ",", i == 0 ? "Counted" : "Filters");
		caption_put_line(out, DIALECT_JSON, report, i);
		outbuf_puts(out, "\"}");
	}
	for (size_t i = 0; i < caption_warnings(report); i++) {
		outbuf_puts(out,
		    ",{\"label\":\"Capture\",\"format\":\"string\",\"value\":\"");
		caption_put_warning(out, DIALECT_JSON, report, i);
		outbuf_puts(out, "\"}");
	}
	if (report->sides->extent.ticks > 0)
		outbuf_puts(out,
		    ",{\"label\":\"Time\",\"format\":\"string\",\"value\":"
		    "\"with no clock rate, a tick is shown as a nanosecond\"}");
	outbuf_puts(out, "]}]");
}

/* The viewer counts from the start of a log, which the first sample follows. */
static void
put_meta(struct outbuf *out, const struct report *report,
    const struct tracks *tracks, const char *title)
{
	const struct pmclog_part *part =
	    pmclog_file_part(report->replayable->resolver.options.log, 0);
	double interval = tracks_interval(tracks);

	outbuf_printf(out,
	    "\"meta\":{\"preprocessedProfileVersion\":%d,\"version\":%d,"
	    "\"interval\":%.9g,\"startTime\":%.3f,\"processType\":0,\"stackwalk\":1,"
	    "\"symbolicated\":true,\"symbolicationNotSupported\":true,"
	    "\"usesOnlyOneStackType\":true,\"sourceCodeIsNotOnSearchfox\":true,"
	    "\"markerSchema\":[],\"importedFrom\":\"pmcgraph " PMCKIT_VERSION
	    "\",\"product\":",
	    PROCESSED_VERSION, GECKO_VERSION,
	    1000 * (interval > 0 ? interval : USUAL_INTERVAL),
	    report->sides->extent.start > 0 ?
		1000 * (double)part->sec + part->nsec / 1e6 :
		0);
	outbuf_quote(out, title);
	outbuf_puts(out, ",\"categories\":");
	firefox_put_categories(out);
	outbuf_puts(out, ",\"extra\":");
	put_remarks(out, report);
	outbuf_puts(out, "}");
}

/* To the nanosecond. */
static char *
put_milliseconds(char *at, double seconds)
{
	uint64_t nanoseconds = (uint64_t)(fmin(seconds, 1e9) * 1e9 + 0.5);
	char *point = put_unsigned(at, nanoseconds / 1000000);

	if (nanoseconds % 1000000 == 0)
		return (point);
	at = put_unsigned(point, 1000000 + nanoseconds % 1000000);
	*point = '.';
	return (at);
}

static void
put_track_column(struct outbuf *out, const struct track *track,
    enum track_column column)
{
	for (size_t i = 0; i < track->count; i++) {
		const struct tick *tick = &track->ticks[i];
		char *at = outbuf_reserve(out, 1 + 2 * DIGITS_MAX);

		if (at == NULL)
			return;
		*at++ = i == 0 ? '[' : ',';
		outbuf_extend(out,
		    column == COLUMN_TIME ?
			put_milliseconds(at, tick->seconds) :
			put_unsigned(at,
			    column == COLUMN_STACK ? tick->stack :
						     tick->weight));
	}
	outbuf_puts(out, "]");
}

static void
put_samples(struct outbuf *out, const struct track *track,
    const struct series *series)
{
	outbuf_printf(out,
	    "\"samples\":{\"length\":%zu,\"weightType\":\"%s\",\"weight\":",
	    track->count, series_counts_bytes(series) ? "bytes" : "samples");
	if (series->is_weighted)
		put_track_column(out, track, COLUMN_WEIGHT);
	else
		outbuf_puts(out, "null");
	outbuf_puts(out, ",\"stack\":");
	put_track_column(out, track, COLUMN_STACK);
	outbuf_puts(out, ",\"time\":");
	put_track_column(out, track, COLUMN_TIME);
	outbuf_puts(out, "}");
}

/* Both must be unique in the profile, so a repeat gets a suffix. */
static void
put_ids(struct outbuf *out, const struct track *track, struct table *tids)
{
	const struct labels *labels = track->labels;
	int32_t tid = labels->tid != 0 ? labels->tid : labels->pid;
	uint32_t row = table_add(tids, &tid, sizeof(tid), 1);

	outbuf_printf(out, "\"pid\":\"%" PRId32, labels->pid);
	if (track->run > 0)
		outbuf_printf(out, ".%" PRIu32, track->run);
	if (row == TABLE_NO_ROW)
		outbuf_fail(out, ENOMEM);
	else if (tids->rows[row].count == 1)
		outbuf_printf(out, "\",\"tid\":%" PRId32, tid);
	else
		outbuf_printf(out, "\",\"tid\":\"%" PRId32 ".%" PRIu64 "\"",
		    tid, tids->rows[row].count - 1);
}

/* The thread with the lowest id stands for its process. */
static void
put_thread(struct outbuf *out, const struct tracks *tracks,
    const struct track *track)
{
	const struct labels *labels = track->labels;
	const char *process = labels->process[0] != '\0' ? labels->process :
							   "[unnamed]";
	bool is_first = track == tracks->all || track[-1].run != track->run ||
	    track[-1].labels->pid != labels->pid;

	outbuf_puts(out, "\"name\":");
	outbuf_quote(out, labels->thread[0] != '\0' ? labels->thread : process);
	outbuf_puts(out, ",\"processName\":");
	outbuf_quote(out, process);
	outbuf_printf(out,
	    ",\"isMainThread\":%s,\"processType\":\"default\",\"processStartupTime\":0,"
	    "\"processShutdownTime\":null,\"registerTime\":0,\"unregisterTime\":null,"
	    "\"pausedRanges\":[],\"markers\":{\"length\":0,\"data\":[],\"name\":[],"
	    "\"startTime\":[],\"endTime\":[],\"phase\":[],\"category\":[]},",
	    is_first ? "true" : "false");
}

static void
put_threads(struct outbuf *out, const struct tracks *tracks,
    const struct series *series)
{
	struct table tids = { 0 };

	outbuf_puts(out, "\"threads\":[");
	for (size_t i = 0; i < tracks->count; i++) {
		outbuf_puts(out, i == 0 ? "{" : ",\n{");
		put_thread(out, tracks, &tracks->all[i]);
		put_ids(out, &tracks->all[i], &tids);
		outbuf_puts(out, ",");
		put_samples(out, &tracks->all[i], series);
		outbuf_puts(out, "}");
	}
	outbuf_puts(out, "]");
	table_release(&tids);
}

void
firefox_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct format_failure *failure = view->failure;
	struct firefox_data data = { 0 };
	struct tracks tracks;

	failure->error = tracks_find(&tracks, report,
	    (struct stack_maker){ .extend = firefox_extend_stack,
		.context = &data },
	    &failure->log);
	if (!is_error(failure->error)) {
		outbuf_puts(out, "{");
		put_meta(out, report, &tracks, view->title);
		outbuf_puts(out, ",\n");
		firefox_put_data(out, &data);
		outbuf_puts(out, ",\n");
		put_threads(out, &tracks, report->series);
		outbuf_puts(out, "}\n");
	} else {
		failure->kind = FAILURE_LOG;
	}
	tracks_release(&tracks);
	firefox_data_release(&data);
}
