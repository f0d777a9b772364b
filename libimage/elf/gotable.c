/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds Go's table through the runtime's record of the module, since linkers
 * may merge its section into another. Only that record says where the code
 * starts and where the trees of inlined calls are.
 */
#include <errno.h>

#include "libpmclog/support/array.h"

#include "elflayout.h"
#include "gotable.h"

/* The first word of the table, by the release that brought its form. */
#define MAGIC_1_16 0xfffffffa
#define MAGIC_1_18 0xfffffff0
#define MAGIC_1_20 0xfffffff1

/* Words of the module's record. Releases move the one for the trees' base. */
#define MODULE_TEXT 22
#define MODULE_BASE_FIRST 38
#define MODULE_WORDS 48

/* How many trees must be valid for a word to be taken as their base. */
#define TREES_TRIED 64

/* Indexes into a function's lists of tables and of data. */
#define TABLE_OF_INLINED_CALLS 2
#define DATA_OF_INLINED_CALLS 3

#define SEGMENTS_MAX 16
#define NO_TREE UINT64_MAX

struct go_segment {
	GElf_Phdr header;
	struct cursor bytes; /* empty until it is loaded */
};

struct go_table {
	struct go_segment segments[SEGMENTS_MAX];
	size_t segment_count;
	uint32_t magic;
	unsigned word_size, instruction_size;
	uint64_t text;	    /* what the functions' offsets count from */
	uint64_t tree_base; /* the same for their trees, or NO_TREE */
	uint64_t function_count;
	struct cursor names, units, files, programs, functions;
};

/* Each table is the offset of a program that maps vaddrs to values, or 0. */
struct go_function {
	uint64_t start, end;
	const char *name;
	uint32_t file_table, line_table, call_table;
	uint32_t unit; /* the index of its first file */
	uint64_t tree; /* or NO_TREE */
};

struct go_call {
	uint32_t name;
	uint32_t site; /* the offset of code that has the caller's position */
};

static struct cursor
from(struct cursor c, uint64_t offset)
{
	cursor_part(&c, offset);
	if (c.overrun)
		c.left = 0;
	return (c);
}

static size_t
segment_of(const struct go_table *table, uint64_t vaddr)
{
	size_t i = 0;

	while (i < table->segment_count &&
	    vaddr - table->segments[i].header.p_vaddr >=
		table->segments[i].header.p_filesz)
		i++;
	return (i);
}

/* The rest of the segment at `vaddr`. It is empty unless that is loaded. */
static struct cursor
memory_at(const struct go_table *table, uint64_t vaddr)
{
	size_t i = segment_of(table, vaddr);

	if (i == table->segment_count)
		return ((struct cursor){ .overrun = true });
	return (from(table->segments[i].bytes,
	    vaddr - table->segments[i].header.p_vaddr));
}

/* Returns NULL unless a string that is not empty starts there. */
static const char *
string_at(struct cursor strings, uint32_t offset)
{
	if (offset >= strings.left || strings.at[offset] == '\0' ||
	    (offset > 0 && strings.at[offset - 1] != '\0'))
		return (NULL);
	return ((const char *)strings.at + offset);
}

/* Go 1.16 has whole vaddrs where later releases have offsets of 32 bits. */
static unsigned
address_size(const struct go_table *table)
{
	return (table->magic == MAGIC_1_16 ? table->word_size : 4);
}

static struct cursor
index_entry(const struct go_table *table, uint64_t index)
{
	return (from(table->functions, index * 2 * address_size(table)));
}

/* The index has one more entry than there are functions, for the last end. */
static uint64_t
start_of(const struct go_table *table, uint64_t index)
{
	struct cursor c = index_entry(table, index);

	return (table->text + cursor_get_sized(&c, address_size(table)));
}

/* `c` is at the function's count of data, which its two lists follow. */
static void
read_lists(const struct go_table *table, struct cursor c, uint64_t table_count,
    struct go_function *function)
{
	unsigned size = address_size(table), data_count = cursor_get8(&c);
	struct cursor tables = from(cursor_part(&c, 4 * table_count),
	    4 * (uint64_t)TABLE_OF_INLINED_CALLS);
	uint64_t tree;

	function->call_table = cursor_get32(&tables);
	cursor_part(&c, (table->functions.at - c.at) & (size - 1));
	cursor_part(&c, (uint64_t)size * DATA_OF_INLINED_CALLS);
	tree = cursor_get_sized(&c, size);
	if (!c.overrun && data_count > DATA_OF_INLINED_CALLS &&
	    function->call_table != 0 && tree != UINT32_MAX)
		function->tree = tree;
}

/* Its name is NULL if it is damaged. */
static struct go_function
function_at(const struct go_table *table, uint64_t index)
{
	unsigned size = address_size(table);
	struct go_function function = { .start = start_of(table, index),
		.end = start_of(table, index + 1),
		.tree = NO_TREE };
	struct cursor c = from(index_entry(table, index), size);
	uint32_t name, table_count;
	uint64_t start;

	c = from(table->functions, cursor_get_sized(&c, size));
	start = table->text + cursor_get_sized(&c, size);
	name = cursor_get32(&c);
	cursor_part(&c, 12); /* what concerns its stack frame */
	function.file_table = cursor_get32(&c);
	function.line_table = cursor_get32(&c);
	table_count = cursor_get32(&c);
	function.unit = cursor_get32(&c);
	cursor_part(&c, table->magic == MAGIC_1_20 ? 7 : 3);
	if (c.overrun || start != function.start || function.end <= start)
		return (function);
	function.name = string_at(table->names, name);
	read_lists(table, c, table_count, &function);
	return (function);
}

/*
 * Runs a table's program up to `offset` in the function. Each step changes the
 * value, and says for how much code it holds. Returns -1 for no value.
 */
static int32_t
value_at(const struct go_table *table, uint32_t program, uint64_t offset)
{
	struct cursor c = from(table->programs, program);
	uint32_t value = UINT32_MAX;

	for (uint64_t end = 0; program != 0;) {
		uint32_t change = cursor_get_leb(&c, false);
		uint64_t length = (uint32_t)cursor_get_leb(&c, false);

		if (c.overrun || (change == 0 && end > 0))
			break;
		value += (change >> 1) ^ -(change & 1);
		end += length * table->instruction_size;
		if (offset < end)
			return ((int32_t)value);
	}
	return (-1);
}

/* Returns false if the tree has no valid call of this index. */
static bool
call_at(const struct go_table *table, const struct go_function *function,
    int32_t index, struct go_call *call)
{
	bool is_new = table->magic == MAGIC_1_20;
	struct cursor c = from(memory_at(table,
				   table->tree_base + function->tree),
	    (uint64_t)index * (is_new ? 16 : 20) + (is_new ? 4 : 12));

	call->name = cursor_get32(&c);
	call->site = cursor_get32(&c);
	return (!c.overrun && string_at(table->names, call->name) != NULL &&
	    call->site < function->end - function->start &&
	    value_at(table, function->call_table, call->site) < index);
}

static struct pmcimage_position
position_at(const struct go_table *table, const struct go_function *function,
    uint64_t offset)
{
	int32_t file = value_at(table, function->file_table, offset);
	int32_t line = value_at(table, function->line_table, offset);
	struct cursor c = from(table->units,
	    4 * ((uint64_t)function->unit + (uint32_t)file));
	uint32_t path = cursor_get32(&c);

	if (file < 0 || line < 0 || c.overrun)
		return ((struct pmcimage_position){ 0 });
	return ((struct pmcimage_position){
	    .file = string_at(table->files, path),
	    .line = line });
}

/*
 * Fills `frames` from the innermost call outwards, and returns their number. Of
 * too many, the outermost are kept. `*offset` becomes that of the outermost's
 * call. With a damaged tree there are none.
 */
static int
list_calls(const struct go_table *table, const struct go_function *function,
    uint64_t *offset, struct pmcimage_frame *frames)
{
	struct go_call call;
	int32_t index;
	int count = 0;

	while ((index = value_at(table, function->call_table, *offset)) >= 0) {
		const char *name;

		if (function->tree == NO_TREE || table->tree_base == NO_TREE ||
		    !call_at(table, function, index, &call))
			return (0);
		if (count == PMCIMAGE_FRAMES_MAX - 1)
			memmove(frames, frames + 1, --count * sizeof(*frames));
		name = string_at(table->names, call.name);
		frames[count++] = (struct pmcimage_frame){ .name = name,
			.symbol = name,
			.is_inlined = true,
			.position = position_at(table, function, *offset) };
		*offset = call.site;
	}
	return (count);
}

int
go_table_frames(const struct go_table *table, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame *frames)
{
	struct pmcimage_frame calls[PMCIMAGE_FRAMES_MAX];
	struct go_function function;
	uint64_t offset;
	size_t next;
	int count = 0;

	BISECT(next, 0, table->function_count, start_of(table, next) <= vaddr);
	if (next == 0)
		return (0);
	/* C functions that Go's own linker has placed have no lines here. */
	function = function_at(table, next - 1);
	if (function.name == NULL || function.line_table == 0 ||
	    vaddr < function.start || vaddr >= function.end)
		return (0);
	offset = vaddr - function.start;
	if (flags != 0)
		count = list_calls(table, &function, &offset, calls);
	frames[0] = (struct pmcimage_frame){ .name = function.name,
		.symbol = function.name,
		.start = function.start,
		.position = position_at(table, &function, offset) };
	if ((flags & PMCIMAGE_INLINES) == 0)
		count = 0;
	for (int i = 0; i < count; i++)
		frames[count - i] = calls[i];
	for (int i = 0; i <= count && (flags & PMCIMAGE_LINES) == 0; i++)
		frames[i].position = (struct pmcimage_position){ 0 };
	return (count + 1);
}

bool
go_table_add_symbols(const struct go_table *table, struct symbols *symbols)
{
	for (uint64_t i = 0; i < table->function_count; i++) {
		struct go_function function = function_at(table, i);

		if (function.name != NULL &&
		    !symbols_add(symbols,
			(struct symbol){ .name = function.name,
			    .start = function.start,
			    .size = function.end - function.start,
			    .visibility = SYMBOL_LOCAL }))
			return (false);
	}
	return (true);
}

/* Loads the segments whose flags, under `mask`, are `flags`. */
static bool
load_segments(struct go_table *table, struct elf_file *file, unsigned mask,
    unsigned flags)
{
	for (size_t i = 0; i < table->segment_count; i++) {
		struct go_segment *segment = &table->segments[i];

		if ((segment->header.p_flags & mask) == flags &&
		    elf_file_load(file, segment->header.p_offset,
			segment->header.p_filesz, &segment->bytes) == ENOMEM)
			return (false);
	}
	return (true);
}

/* In a PIE, a pointer's value may be only in its relocation. */
static bool
relocate(struct go_table *table, struct elf_file *file)
{
	struct elf_relocs relocs;
	struct elf_reloc reloc;

	for (size_t i = 0; i < file->section_count; i++) {
		if (file->sections[i].header.sh_type != SHT_RELA ||
		    (file->sections[i].header.sh_flags & SHF_ALLOC) == 0)
			continue;
		if (!elf_relocs_begin(&relocs, file, &file->sections[i]))
			return (false);
		while (elf_relocs_next(&relocs, &reloc)) {
			struct cursor c = memory_at(table, reloc.offset);

			if (reloc.symbol_index != 0 || reloc.addend == 0)
				continue;
			if (file->word_size == 8)
				cursor_put64(&c, reloc.addend);
			else
				cursor_put32(&c, reloc.addend);
		}
	}
	return (true);
}

/* The module's record starts with pointers to the table and to its names. */
static bool
read_header(struct go_table *table, const uint64_t *module)
{
	struct cursor *parts[] = { &table->names, &table->units, &table->files,
		&table->programs, &table->functions };
	struct cursor header = memory_at(table, module[0]), c = header;
	unsigned word_size = table->word_size;

	table->magic = cursor_get32(&c);
	if ((table->magic != MAGIC_1_16 && table->magic != MAGIC_1_18 &&
		table->magic != MAGIC_1_20) ||
	    cursor_get16(&c) != 0)
		return (false);
	table->instruction_size = cursor_get8(&c);
	if (cursor_get8(&c) != word_size)
		return (false);
	table->function_count = cursor_get_sized(&c, word_size);
	cursor_part(&c, table->magic == MAGIC_1_16 ? word_size : 2 * word_size);
	for (size_t i = 0; i < nitems(parts); i++)
		*parts[i] = from(header, cursor_get_sized(&c, word_size));
	return (!c.overrun &&
	    module[1] - module[0] == header.left - table->names.left &&
	    table->function_count <
		table->functions.left / 2 / address_size(table));
}

static bool
find_module(struct go_table *table, uint64_t module[MODULE_WORDS])
{
	unsigned size = table->word_size;

	for (size_t i = 0; i < table->segment_count; i++) {
		const struct go_segment *segment = &table->segments[i];
		struct cursor c = from(segment->bytes,
		    -segment->header.p_vaddr % size);

		for (module[1] = 0;
		     (segment->header.p_flags & PF_W) != 0 && c.left >= size;) {
			module[0] = module[1];
			module[1] = cursor_get_sized(&c, size);
			if (module[1] <= module[0] ||
			    module[1] - module[0] > SMALL_PAGE ||
			    !read_header(table, module))
				continue;
			for (size_t word = 2; word < MODULE_WORDS; word++)
				module[word] = cursor_get_sized(&c, size);
			return (true);
		}
	}
	return (false);
}

/* Zeros would pass for calls of the first name, so another must occur. */
static bool
has_valid_trees(const struct go_table *table)
{
	bool has_other_name = false;
	struct go_call call;
	int tried = 0;

	for (uint64_t i = 0; i < table->function_count && tried < TREES_TRIED;
	     i++) {
		struct go_function function = function_at(table, i);

		if (function.tree == NO_TREE)
			continue;
		if (!call_at(table, &function, 0, &call))
			return (false);
		has_other_name |= call.name != 0;
		tried++;
	}
	return (has_other_name || tried == 0);
}

static void
find_bases(struct go_table *table, const uint64_t *module)
{
	if (table->magic == MAGIC_1_16)
		return;
	table->text = module[MODULE_TEXT];
	for (size_t i = MODULE_BASE_FIRST; i < MODULE_WORDS; i++) {
		table->tree_base = module[i];
		if (has_valid_trees(table))
			return;
	}
	table->tree_base = NO_TREE;
}

/* Some linkers put read-only data in the segment of the code. */
static int
read_table(struct go_table *table, struct elf_file *file)
{
	uint64_t module[MODULE_WORDS];
	GElf_Phdr header;

	table->word_size = file->word_size;
	for (int i = 0; elf_file_segment(file, i, &header); i++)
		if (header.p_type == PT_LOAD &&
		    table->segment_count < SEGMENTS_MAX)
			table->segments[table->segment_count++].header = header;
	if (!load_segments(table, file, PF_X, 0) || !relocate(table, file))
		return (ENOMEM);
	if (find_module(table, module))
		find_bases(table, module);
	else
		table->tree_base = NO_TREE;
	if (table->tree_base != NO_TREE)
		return (0);
	if (!load_segments(table, file, PF_X, PF_X))
		return (ENOMEM);
	if (!find_module(table, module))
		return (ENOTSUP);
	table->tree_base = 0;
	find_bases(table, module);
	return (0);
}

static bool
has_go_section(const struct elf_file *file)
{
	static const char *const names[] = { ".gopclntab",
		".data.rel.ro.gopclntab", ".go.buildinfo", ".note.go.buildid" };

	for (size_t i = 0; i < nitems(names); i++)
		if (elf_file_section(file, names[i]) != NULL)
			return (true);
	return (false);
}

int
go_table_read(struct elf_file *file, struct go_table **table)
{
	bool is_go = has_go_section(file);
	int error;

	*table = NULL;
	if (file->code_count == 0 || !file->code[0].has_bytes ||
	    (!is_go && file->section_count > 0))
		return (0);
	if ((*table = calloc(1, sizeof(**table))) == NULL)
		return (ENOMEM);
	if ((error = read_table(*table, file)) != 0) {
		go_table_free(*table);
		*table = NULL;
	}
	return (error == ENOTSUP && !is_go ? 0 : error);
}

void
go_table_free(struct go_table *table)
{
	for (size_t i = 0; table != NULL && i < table->segment_count; i++)
		free(table->segments[i].bytes.at);
	free(table);
}
