/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the names of JIT code from perf maps and jitdumps. */
#include <ctype.h>
#include <errno.h>
#include <unistd.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/io.h"

#include "jitcode.h"

/* docs/limits.md states it. */
#define FILE_SIZE_MAX ((uint64_t)2 << 30)

static bool
jit_add_load(struct jit_code *code, struct jit_load load)
{
	return (ARRAY_ADD(code->loads, code->count, &load));
}

/* Gives the load its vaddr, and copies the name. */
static bool
jit_add_function(const struct jit_reading *reading, struct jit_load load,
    const char *name)
{
	struct symbol symbol = { .name = pool_keep(&reading->symbols->strings,
				     strdup(name)),
		.start = reading->code->next_vaddr,
		.size = load.size };

	load.vaddr = symbol.start;
	reading->code->next_vaddr += load.size;
	return (symbol.name != NULL && symbols_add(reading->symbols, symbol) &&
	    jit_add_load(reading->code, load));
}

static char *
load_file(struct blob *blob)
{
	struct pmclog_bytes bytes;
	char *text = NULL;
	int error = blob_open_growing(blob, &bytes);

	if (error == 0) {
		if (bytes.size > FILE_SIZE_MAX)
			error = EFBIG;
		else if ((text = io_load(bytes)) == NULL)
			error = errno;
		close(bytes.fd);
	}
	errno = error;
	return (text);
}

void
jit_code_release(struct jit_code *code)
{
	free(code->loads);
}

/* A perf-PID.map has a start and a size in hex, and a name, on each line. */

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Steps over a number and the blanks around it. */
static bool
scan_hex(char **text, uint64_t *number)
{
	*text += strspn(*text, BLANKS);
	if (!isxdigit((unsigned char)**text))
		return (false);
	errno = 0;
	*number = strtoull(*text, text, 16);
	if (errno != 0 || strspn(*text, BLANKS) == 0)
		return (false);
	*text += strspn(*text, BLANKS);
	return (true);
}

static bool
take_line(const struct jit_reading *reading, char *line, size_t length,
    uint64_t number)
{
	struct jit_load load = { 0 };
	bool has_nul;

	while (length > 0 && isspace((unsigned char)line[length - 1]))
		length--;
	line[length] = '\0';
	has_nul = strlen(line) < length;
	if (length == 0 || line[0] == '#')
		return (true);
	if (has_nul || !scan_hex(&line, &load.start) ||
	    !scan_hex(&line, &load.size) || load.size > JIT_SIZE_MAX ||
	    load.start + load.size < load.start)
		return (image_add_flaw(reading->image, PMCIMAGE_FLAW_JIT_LINE,
		    reading->image->blob.name, number));
	return (load.size == 0 || jit_add_function(reading, load, line));
}

static bool
jit_read_map(const struct jit_reading *reading, char *text, size_t size)
{
	size_t at = 0, length;
	bool ok = true;

	if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
		at = strlen(BYTE_ORDER_MARK);
	for (uint64_t number = 1; ok && at < size; number++, at += length + 1) {
		const char *end = memchr(text + at, '\n', size - at);

		length = end == NULL ? size - at : (size_t)(end - text) - at;
		ok = take_line(reading, text + at, length, number);
	}
	return (ok);
}

/* A jitdump file has loads and moves, as Linux's perf specifies it. */

#define MAGIC 0x4a695444
#define HEADER_SIZE 40
#define RECORD_HEADER_SIZE 16
#define FLAG_OWN_CLOCK 0x1

enum record_type {
	RECORD_LOAD,
	RECORD_MOVE
};

struct dump {
	const struct jit_reading *reading;
	struct spans loads_by_index;
	struct spans moves; /* by the same; each item is a load with no vaddr */
};

static bool
read_header(struct jit_code *code, struct cursor *c)
{
	struct cursor header = *c;
	uint32_t magic = cursor_get32(&header), version, size;

	header.big_endian = c->big_endian = magic != MAGIC;
	version = cursor_get32(&header);
	size = cursor_get32(&header);
	code->machine = machine_of(cursor_get32(&header));
	cursor_take(&header, 16); /* a pad, the pid and the time */
	code->clock = (cursor_get64(&header) & FLAG_OWN_CLOCK) != 0 ?
	    JIT_TICKS :
	    JIT_NANOSECONDS;
	return ((magic == MAGIC || magic == __builtin_bswap32(MAGIC)) &&
	    version >= 1 && version <= 2 && size >= HEADER_SIZE &&
	    cursor_take(c, size) != NULL);
}

/* Marks the cursor if the record is not valid. */
static bool
take_record(struct dump *dump, uint32_t type, struct cursor *c)
{
	struct jit_code *code = dump->reading->code;
	struct jit_load load = { .time = cursor_get64(c) };
	const char *name = NULL;
	uint64_t index;

	if (type != RECORD_LOAD && type != RECORD_MOVE)
		return (true);
	cursor_take(c, 16); /* the pid, the tid, and the start once more */
	cursor_take(c, type == RECORD_MOVE ? 8 : 0); /* the old start */
	load.start = cursor_get64(c);
	load.size = cursor_get64(c);
	index = cursor_get64(c);
	if (type == RECORD_LOAD)
		name = cursor_get_string(c);
	c->overrun |= load.size > JIT_SIZE_MAX ||
	    load.start + load.size < load.start;
	if (c->overrun || load.size == 0 || (name != NULL && name[0] == '\0'))
		return (true);
	if (name == NULL)
		return (spans_add(&dump->moves, index, index + 1,
			    code->count) &&
		    jit_add_load(code,
			(struct jit_load){ .start = load.start,
			    .size = 0,
			    .vaddr = 0,
			    .time = load.time }));
	return (spans_add(&dump->loads_by_index, index, index + 1,
		    code->count) &&
	    jit_add_function(dump->reading, load, name));
}

/* A move of nothing that is known stays empty. */
static void
complete_moves(struct dump *dump)
{
	struct jit_load *loads = dump->reading->code->loads;

	spans_finish(&dump->loads_by_index);
	for (size_t i = 0; i < dump->moves.count; i++) {
		struct jit_load *move = &loads[dump->moves.all[i].item];
		const struct span *first = spans_find(&dump->loads_by_index,
		    dump->moves.all[i].start);

		if (first != NULL &&
		    loads[first->item].size <= UINT64_MAX - move->start) {
			move->size = loads[first->item].size;
			move->vaddr = loads[first->item].vaddr;
		}
	}
}

static bool
stop_at(const struct jit_reading *reading, uint64_t offset)
{
	return (image_add_flaw(reading->image, PMCIMAGE_FLAW_JIT_RECORD,
	    reading->image->blob.name, offset));
}

/* A last record that is cut short is ordinary: the compiler was writing it. */
static bool
take_records(struct dump *dump, struct cursor c, size_t file_size)
{
	while (c.left >= RECORD_HEADER_SIZE) {
		uint64_t offset = file_size - c.left;
		uint32_t type = cursor_get32(&c), size = cursor_get32(&c);
		struct cursor record;

		if (size < RECORD_HEADER_SIZE || size > 2 * JIT_SIZE_MAX)
			return (stop_at(dump->reading, offset));
		record = cursor_part(&c, size - 8);
		if (c.overrun)
			break;
		if (!take_record(dump, type, &record))
			return (false);
		if (record.overrun)
			return (stop_at(dump->reading, offset));
	}
	return (true);
}

static bool
jit_read_dump(const struct jit_reading *reading, struct cursor c)
{
	struct dump dump = { .reading = reading };
	size_t size = c.left;
	bool ok;

	if (!read_header(reading->code, &c))
		return (stop_at(reading, 0));
	if ((ok = take_records(&dump, c, size)))
		complete_moves(&dump);
	spans_release(&dump.loads_by_index);
	spans_release(&dump.moves);
	return (ok);
}

bool
jit_code_read(struct jit_code *code, struct pmcimage *image,
    struct symbols *symbols)
{
	struct jit_reading reading = { .code = code,
		.image = image,
		.symbols = symbols };
	struct blob *blob = &image->blob;
	char *text;
	bool ok;

	if (blob->name == NULL)
		return (true);
	if ((text = load_file(blob)) == NULL)
		return (errno != ENOMEM &&
		    image_add_flaw(image, PMCIMAGE_FLAW_UNREADABLE, blob->name,
			errno));
	if (strstr(image->info.name, ".dump") != NULL)
		ok = jit_read_dump(&reading,
		    cursor_on(text, blob->bytes.size, false));
	else
		ok = jit_read_map(&reading, text, blob->bytes.size);
	free(text);
	return (ok);
}
