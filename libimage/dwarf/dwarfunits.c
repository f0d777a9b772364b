/* SPDX-License-Identifier: BSD-2-Clause */
/* Lists the units of a file by their headers, and hands each to libdwarf. */
#include "dwarfdata.h"

/* Types of unit, in DWARF 5. */
enum unit_type {
	UNIT_COMPILE = 1,
	UNIT_TYPE,
	UNIT_PARTIAL,
	UNIT_SKELETON,
	UNIT_SPLIT,
	UNIT_SPLIT_TYPE
};

#define HEADER_MAX 40

/* Reads what follows the version. Returns false if that is not valid. */
static bool
read_header(struct unit *unit, struct cursor *c)
{
	unsigned type = UNIT_COMPILE;

	if (unit->version >= 5) {
		type = cursor_get8(c);
		unit->address_size = cursor_get8(c);
	}
	unit->abbreviations_offset = cursor_get_sized(c, unit->offset_size);
	if (unit->version < 5)
		unit->address_size = cursor_get8(c);
	if (type == UNIT_SKELETON || type == UNIT_SPLIT)
		unit->split_id = cursor_get64(c);
	if (type == UNIT_TYPE || type == UNIT_SPLIT_TYPE)
		cursor_take(c, 8 + unit->offset_size);
	unit->is_skeleton = type == UNIT_SKELETON;
	return (!c->overrun && unit->version >= 2 && unit->version <= 5 &&
	    (unit->address_size == 4 || unit->address_size == 8));
}

static void
add_unit(struct dwarf_file *file, const struct unit *unit)
{
	if (!spans_add(&file->units_by_offset, unit->offset, unit->end,
		file->unit_count) ||
	    !ARRAY_ADD(file->units, file->unit_count, unit)) {
		spans_release(&file->units_by_offset);
		file->info->out_of_memory = true;
	}
}

/* `c` has the header at `start`. Returns the unit's end, or 0 after damage. */
static uint64_t
list_unit(struct dwarf_file *file, uint64_t start, struct cursor c)
{
	struct unit unit = { .file = file,
		.start = start,
		.lines_offset = NO_LINES };
	uint64_t after_header = start + c.left;
	uint64_t length = cursor_dwarf_length(&c, &unit.offset_size);

	unit.end = after_header - c.left;
	if (c.overrun || length == 0 ||
	    length > dwarf_section_size(file, SECTION_INFO) - unit.end)
		return (0);
	unit.end += length;
	unit.version = cursor_get16(&c);
	if (!read_header(&unit, &c) ||
	    (unit.offset = after_header - c.left) > unit.end)
		file->info->is_damaged = true;
	else if (unit.version > SHIM_DWARF_VERSION)
		file->info->has_newer_units = true;
	else if (unit.offset < unit.end)
		add_unit(file, &unit);
	return (unit.end);
}

static void
list_units(struct dwarf_file *file)
{
	uint64_t size = dwarf_section_size(file, SECTION_INFO);

	for (uint64_t at = 0; at < size && !file->info->out_of_memory;) {
		void *copy;

		at = list_unit(file, at,
		    dwarf_section_part(file, SECTION_INFO, at, HEADER_MAX,
			&copy));
		free(copy);
		if (at == 0) {
			file->info->is_damaged = true;
			break;
		}
	}
	spans_finish(&file->units_by_offset);
	for (size_t i = 0; i < file->unit_count; i++)
		file->units[i].lock = (pthread_mutex_t)
		    PTHREAD_MUTEX_INITIALIZER;
}

static struct dwarf_file *
new_file(struct debuginfo *info, const struct cursor sections[SECTIONS])
{
	struct dwarf_file *file = dwarf_got(info, calloc(1, sizeof(*file)));

	if (file != NULL) {
		*file = (struct dwarf_file){ .info = info,
			.next = info->files };
		memcpy(file->sections, sections, sizeof(file->sections));
		info->files = file;
	}
	return (file);
}

struct dwarf_file *
dwarf_file_open(struct debuginfo *info, const struct cursor sections[SECTIONS],
    bool is_split)
{
	struct dwarf_file *file = new_file(info, sections);

	if (file == NULL)
		return (NULL);
	file->is_split = is_split;
	list_units(file);
	return (info->out_of_memory ? NULL : file);
}

/*
 * No libdwarf gives the value of DW_FORM_ref_sup4, which dwz -5 writes. So our
 * copy of the abbreviations gets another form of four bytes in the shared file.
 */
static void
respell_shared_references(struct cursor c)
{
	while (c.left > 0 && !c.overrun) {
		uint64_t attribute, form;

		if (cursor_get_leb(&c, false) == 0)
			continue;
		cursor_get_leb(&c, false); /* the tag */
		cursor_get8(&c);	   /* whether it has children */
		do {
			attribute = cursor_get_leb(&c, false);
			if (c.left > 0 && c.at[0] == DW_FORM_ref_sup4)
				c.at[0] = DW_FORM_strp_sup;
			form = cursor_get_leb(&c, false);
			if (form == DW_FORM_implicit_const)
				cursor_get_leb(&c, true);
		} while (!c.overrun && (attribute != 0 || form != 0));
	}
}

void
dwarf_open_own(struct debuginfo *info, struct elf_file *elf)
{
	struct cursor sections[SECTIONS];

	dwarf_defer_sections(info, elf);
	dwarf_load_sections(info, elf, "", sections);
	if (dwarf_find_section(elf, ".debug_sup") != NULL)
		respell_shared_references(sections[SECTION_ABBREV]);
	if ((info->own = new_file(info, sections)) != NULL)
		list_units(info->own);
}

static bool
is_c(uint64_t language)
{
	enum {
		LANGUAGE_C17 = 0x2c,
		LANGUAGE_C23 = 0x3e
	};

	return (language == DW_LANG_C89 || language == DW_LANG_C ||
	    language == DW_LANG_C99 || language == DW_LANG_C11 ||
	    language == LANGUAGE_C17 || language == LANGUAGE_C23);
}

/* Before DWARF 5, split units were an extension with attributes of its own. */
static void
read_root(struct dwarf_entry root)
{
	struct unit *unit = root.unit;
	bool is_old = unit->version < 5;
	uint64_t language = 0;

	entry_number(root, DW_AT_language, &language);
	unit->is_c = is_c(language);
	if (is_old && entry_form(root, DW_AT_GNU_dwo_id) != 0)
		entry_number(root, DW_AT_GNU_dwo_id, &unit->split_id);
	if (unit->file->is_split)
		return;
	entry_number(root, DW_AT_stmt_list, &unit->lines_offset);
	entry_number(root, is_old ? DW_AT_GNU_addr_base : DW_AT_addr_base,
	    &unit->addresses_offset);
	entry_number(root, is_old ? DW_AT_GNU_ranges_base : DW_AT_rnglists_base,
	    &unit->lists_offset);
	unit->directory = entry_string(root, DW_AT_comp_dir);
	unit->split_name = entry_string(root,
	    is_old ? DW_AT_GNU_dwo_name : DW_AT_dwo_name);
	if (unit->file == unit->file->info->own)
		entry_address(root, DW_AT_low_pc, &unit->base);
}

static void
start_libdwarf(struct unit *unit)
{
	static const enum dwarf_section needed[] = { SECTION_INFO,
		SECTION_ABBREV, SECTION_STR_OFFSETS, SECTION_STR,
		SECTION_LINE_STR, SECTION_ADDR };
	struct unit_reader *reader = unit->reader;
	struct shim_object *object = &reader->object;

	*object = (struct shim_object){ .count = 1,
		.word_size = unit->file->info->word_size,
		.big_endian = reader->bytes.big_endian };
	for (size_t i = 0; i < nitems(needed); i++) {
		struct cursor bytes = needed[i] == SECTION_INFO ?
		    reader->bytes :
		    unit->file->sections[needed[i]];

		if (bytes.left > 0)
			object->sections[object->count++] =
			    (struct shim_section){
				    .name = dwarf_section_name(needed[i]),
				    .bytes = bytes.at,
				    .size = bytes.left
			    };
	}
	if (reader->bytes.left == 0 ||
	    shim_open(object, &reader->dbg) != DW_DLV_OK)
		reader->dbg = NULL;
	unit_check(unit, reader->dbg == NULL);
}

bool
unit_open(struct unit *unit)
{
	struct unit_reader *reader = unit->reader;
	struct dwarf_entry root;

	if (reader != NULL)
		return (reader->dbg != NULL);
	if ((reader = dwarf_got(unit->file->info,
		 calloc(1, sizeof(*reader)))) == NULL)
		return (false);
	unit->reader = reader;
	reader->bytes = dwarf_section_part(unit->file, SECTION_INFO,
	    unit->start, unit->end - unit->start, &reader->copy);
	start_libdwarf(unit);
	root = entry_at((struct entry_place){ .unit = unit,
	    .offset = unit->offset });
	if (root.die != NULL)
		read_root(root);
	entry_release(root);
	return (reader->dbg != NULL);
}

void
unit_close(struct unit *unit)
{
	if (unit->reader == NULL)
		return;
	if (unit->reader->dbg != NULL)
		shim_close(unit->reader->dbg);
	free(unit->reader->copy);
	free(unit->reader);
	unit->reader = NULL;
}

static void
unit_release(struct unit *unit)
{
	unit_close(unit);
	for (size_t i = 0; i < unit->scope_count; i++)
		if (unit->scopes[i].calls != NULL)
			spans_release(unit->scopes[i].calls);
	free(unit->scopes);
	spans_release(&unit->functions);
	spans_release(&unit->containers);
	line_files_release(&unit->files);
	line_table_release(&unit->lines);
	pool_release(&unit->pool);
	pthread_mutex_destroy(&unit->lock);
}

void
dwarf_file_free(struct dwarf_file *file)
{
	for (size_t i = 0; i < file->unit_count; i++)
		unit_release(&file->units[i]);
	free(file->units);
	spans_release(&file->units_by_offset);
	free(file);
}
