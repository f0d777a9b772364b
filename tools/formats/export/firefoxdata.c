/* Interns the rows of each table, and writes the table column by column. */
#include <ctype.h>
#include <inttypes.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/table.h"
#include "tools/report/tracks.h"

#include "firefoxdata.h"
#include "tools/formats/digits.h"
#include "tools/formats/escape.h"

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

#define ROW(data, table, ...)                                          \
	row_of(data, &(data)->table, (const int32_t[]){ __VA_ARGS__ }, \
	    sizeof((const int32_t[]){ __VA_ARGS__ }))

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

uint32_t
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

/* In the order of enum pmcimage_kind, after the default, which must be grey. */
void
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

void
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

void
firefox_data_release(struct firefox_data *data)
{
	struct table *tables[] = { &data->strings, &data->resources,
		&data->sources, &data->symbols, &data->functions, &data->frames,
		&data->stacks, &data->known };

	for (size_t i = 0; i < nitems(tables); i++)
		table_release(tables[i]);
	libraries_release(&data->libraries);
}
