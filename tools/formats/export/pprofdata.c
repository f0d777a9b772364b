/*
 * An image is mapped where it was linked, so that its runs in all processes and
 * on all machines merge. Every mapping claims to have its names, lest pprof
 * seek them in files of the machine that it runs on.
 */
#include <errno.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/table.h"

#include "pprofdata.h"
#include "tools/formats/escape.h"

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

void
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

/* Readers refuse what is not UTF-8, and print the rest on terminals. */
uint32_t
pprof_string(struct pprof *pprof, const char *string)
{
	pprof->escaped.size = 0;
	outbuf_escape(&pprof->escaped, DIALECT_TERMINAL,
	    string == NULL ? "" : string);
	string = outbuf_string(&pprof->escaped);
	outbuf_fail(pprof->out, pprof->escaped.error);
	return (checked(pprof, strtab_add(&pprof->strings, string)));
}

uint32_t
pprof_mapping(struct pprof *pprof, const struct frame *frame)
{
	if (frame->image == NULL)
		return (0);
	return (1 + checked(pprof, libraries_add(&pprof->libraries, frame)));
}

uint32_t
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

void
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
