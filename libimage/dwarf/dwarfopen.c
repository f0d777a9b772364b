/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Hands libdwarf its sections, and lists the units by the ranges in their first
 * entries. .debug_aranges is not used, since it is often missing or partial.
 */
#include <errno.h>
#include <stdio.h>

#include "dwarfdata.h"

/*
 * Where a relocatable file's code is put. At 0, where its first function lies,
 * a range would look like the end of its list.
 */
#define MODULE_BIAS 0x10000000

/* Types of unit, in DWARF 5. */
#define UNIT_SKELETON 4
#define UNIT_SPLIT 5

static const struct {
	const char *name;
	bool is_for_libdwarf;
} section_table[SECTIONS] = {
	[SECTION_INFO] = { ".debug_info", true },
	[SECTION_ABBREV] = { ".debug_abbrev", true },
	[SECTION_STR_OFFSETS] = { ".debug_str_offsets", true },
	[SECTION_STR] = { ".debug_str", true },
	[SECTION_RNGLISTS] = { ".debug_rnglists", false },
	[SECTION_LINE_STR] = { ".debug_line_str", true },
	[SECTION_ADDR] = { ".debug_addr", true },
	[SECTION_RANGES] = { ".debug_ranges", false },
	[SECTION_LINE] = { ".debug_line", false },
};

/*
 * With -fdebug-types-section, a .dwo file of gcc has a section of this name for
 * each type, before that of the code.
 */
static const struct elf_section *
last_split_info(const struct elf_file *file, const struct elf_section *first)
{
	const struct elf_section *last = &file->sections[file->section_count];

	while (--last > first && strcmp(last->name, first->name) != 0)
		continue;
	return (last);
}

static const struct elf_section *
section_called(const struct elf_file *file, const char *name)
{
	const struct elf_section *section = elf_file_section(file, name);
	char old_name[32];

	snprintf(old_name, sizeof(old_name), ".z%s", name + 1);
	if (section == NULL)
		section = elf_file_section(file, old_name);
	if (section != NULL && strcmp(name, ".debug_info.dwo") == 0)
		section = last_split_info(file, section);
	return (section);
}

bool
debuginfo_is_in(const struct elf_file *file)
{
	return (section_called(file, ".debug_info") != NULL);
}

bool
debuginfo_may_have_links(const struct elf_file *file)
{
	return (section_called(file, ".debug_addr") != NULL ||
	    section_called(file, ".debug_sup") != NULL ||
	    section_called(file, ".gnu_debugaltlink") != NULL);
}

struct cursor
dwarf_load_section(struct debuginfo *info, struct elf_file *file,
    const char *name)
{
	const struct elf_section *section = section_called(file, name);
	struct cursor bytes = { 0 };
	int error;

	if (section == NULL)
		return (bytes);
	error = elf_file_contents(file, section, &bytes);
	info->out_of_memory |= error == ENOMEM;
	if (error != 0 ||
	    dwarf_got(info, pool_keep(&info->pool, bytes.at)) == NULL)
		return ((struct cursor){ 0 });
	if (file->header.e_type == ET_REL &&
	    !elf_relocate(file, section, bytes, info->bias))
		info->out_of_memory = true;
	return (bytes);
}

void
dwarf_load_sections(struct debuginfo *info, struct elf_file *file,
    const char *suffix, struct cursor sections[SECTIONS])
{
	char name[32];

	for (int i = 0; i < SECTIONS; i++) {
		snprintf(name, sizeof(name), "%s%s", section_table[i].name,
		    suffix);
		sections[i] = suffix[0] == '\0' || i <= SECTION_RNGLISTS ?
		    dwarf_load_section(info, file, name) :
		    (struct cursor){ 0 };
	}
}

/*
 * A libdwarf with no DWARF 5 would misread such a unit, and stop there. So each
 * becomes an empty one of version 4 and of the same length, in our own copy.
 */
static void
blank_newer_units(struct debuginfo *info, struct cursor units)
{
	while (SHIM_DWARF_VERSION < 5 && units.left > 0 && !units.overrun) {
		unsigned offset_size;
		struct cursor unit = cursor_dwarf_part(&units, &offset_size);
		struct cursor header = unit;

		if (units.overrun || unit.left <= 2 + offset_size ||
		    cursor_get16(&header) <= SHIM_DWARF_VERSION)
			continue;
		memset(unit.at, 0, unit.left);
		unit.at[unit.big_endian ? 1 : 0] = 4;
		unit.at[2 + offset_size] = info->word_size;
		info->has_newer_units = true;
	}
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
	if (is_old)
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

/* The header of a skeleton or a split unit ends with their common id. */
static uint64_t
id_before(const struct dwarf_file *file, uint64_t first_entry)
{
	bool overrun = false;

	return (dwarf_table_item(file->sections[SECTION_INFO], first_entry - 8,
	    0, 8, &overrun));
}

/* Adds libdwarf's current unit. `unit` has what its header says. */
static void
add_unit(struct dwarf_file *file, struct unit unit, unsigned type, uint64_t end)
{
	struct dwarf_entry root = entry_sibling((struct dwarf_entry){
	    .unit = &unit });

	if (root.die == NULL)
		return;
	unit.offset = entry_offset(root);
	if (unit.version >= 5 && (type == UNIT_SKELETON || type == UNIT_SPLIT))
		unit.split_id = id_before(file, unit.offset);
	read_root(root);
	entry_release(root);
	if (!spans_add(&file->units_by_offset, unit.offset, end,
		file->unit_count) ||
	    !ARRAY_ADD(file->units, file->unit_count, &unit)) {
		spans_release(&file->units_by_offset);
		file->info->out_of_memory = true;
	}
}

static void
list_units(struct dwarf_file *file)
{
	Dwarf_Unsigned length, type_offset, end = 0, last = 0;
	Dwarf_Half version, address_size, offset_size, extension_size, type;
	Dwarf_Off abbreviations;
	Dwarf_Sig8 signature;

	for (; !file->info->out_of_memory &&
	     dwarf_gave(file,
		 dwarf_next_cu_header_d(file->dbg, true, &length, &version,
		     &abbreviations, &address_size, &offset_size,
		     &extension_size, &signature, &type_offset, &end, &type,
		     &file->error)) &&
	     end > last;
	     last = end)
		add_unit(file,
		    (struct unit){ .file = file,
			.version = version,
			.address_size = address_size == 4 ? 4 : 8,
			.offset_size = offset_size == 4 ? 4 : 8,
			.lines_offset = NO_LINES },
		    type, end);
	spans_finish(&file->units_by_offset);
}

static struct dwarf_file *
new_file(struct debuginfo *info)
{
	struct dwarf_file *file = dwarf_got(info, calloc(1, sizeof(*file)));

	if (file != NULL) {
		*file = (struct dwarf_file){ .info = info,
			.next = info->files };
		info->files = file;
	}
	return (file);
}

/* dwz's shared file may have only strings. */
static void
read_file(struct dwarf_file *file, const struct cursor sections[SECTIONS])
{
	struct shim_object *object = &file->object;

	memcpy(file->sections, sections, sizeof(file->sections));
	if (sections[SECTION_INFO].left == 0)
		return;
	blank_newer_units(file->info, sections[SECTION_INFO]);
	*object = (struct shim_object){ .count = 1,
		.word_size = file->info->word_size,
		.big_endian = sections[SECTION_INFO].big_endian };
	for (int i = 0; i < SECTIONS; i++)
		if (section_table[i].is_for_libdwarf && sections[i].left > 0)
			object->sections[object->count++] =
			    (struct shim_section){
				    .name = section_table[i].name,
				    .bytes = sections[i].at,
				    .size = sections[i].left
			    };
	if (shim_open(object, &file->dbg) == DW_DLV_OK)
		list_units(file);
	else
		file->info->faults++;
}

struct dwarf_file *
dwarf_file_open(struct debuginfo *info, const struct cursor sections[SECTIONS],
    bool is_split)
{
	struct dwarf_file *file = new_file(info);

	if (file == NULL)
		return (NULL);
	file->is_split = is_split;
	read_file(file, sections);
	return (info->out_of_memory ? NULL : file);
}

/*
 * Old compilers, such as clang 3.4, state no range for a unit. Its line table
 * covers its code too, and is quicker to read than its functions.
 */
static void
add_implied_ranges(struct unit *unit, struct spans *spans, uint32_t item)
{
	const struct spans *parts = &unit->lines.sequences;

	unit_read_lines(unit);
	if (unit->lines_offset == NO_LINES) {
		unit_read_scopes(unit);
		parts = &unit->scopes_by_vaddr;
	}
	for (size_t i = 0; i < parts->count; i++)
		if (!spans_add(spans, parts->all[i].start, parts->all[i].end,
			item))
			unit->file->info->out_of_memory = true;
}

/* Of the units that had a copy of one function, the first is linked. */
static void
place_units(struct debuginfo *info)
{
	struct spans spans = { 0 };

	for (uint32_t i = 0; i < info->own->unit_count; i++) {
		struct unit *unit = &info->own->units[i];
		struct dwarf_entry root = entry_at((struct entry_place){
		    .unit = unit,
		    .offset = unit->offset });

		if (root.die == NULL)
			continue;
		if (entry_form(root, DW_AT_high_pc) != 0 ||
		    entry_form(root, DW_AT_ranges) != 0)
			entry_add_ranges(root, &spans, ~i);
		else if (entry_tag(root) == DW_TAG_compile_unit ||
		    unit->split_name != NULL)
			add_implied_ranges(unit, &spans, ~i);
		entry_release(root);
	}
	spans_finish(&spans);
	info->units_by_vaddr = spans;
}

struct debuginfo *
debuginfo_open(struct elf_file *file, const struct spans *functions,
    struct dwarf_finder finder)
{
	struct debuginfo *info = calloc(1, sizeof(*info));
	struct cursor sections[SECTIONS];

	if (info == NULL)
		return (NULL);
	info->finder = finder;
	info->functions = functions;
	info->word_size = file->word_size;
	info->bias = file->header.e_type == ET_REL ? MODULE_BIAS : 0;
	for (size_t i = 0; i < file->code_count; i++)
		info->out_of_memory |= !spans_add(&info->code,
		    file->code[i].vaddr,
		    file->code[i].vaddr + file->code[i].size, 0);
	spans_finish(&info->code);
	dwarf_open_shared(info, file);
	dwarf_load_sections(info, file, "", sections);
	if (section_called(file, ".debug_sup") != NULL)
		respell_shared_references(sections[SECTION_ABBREV]);
	if ((info->own = new_file(info)) != NULL) {
		read_file(info->own, sections);
		place_units(info);
	}
	if (!info->out_of_memory)
		return (info);
	debuginfo_free(info);
	return (NULL);
}

static void
free_file(struct dwarf_file *file)
{
	if (file->dbg != NULL)
		shim_close(file->dbg);
	for (size_t i = 0; i < file->unit_count; i++) {
		free(file->units[i].scopes);
		spans_release(&file->units[i].scopes_by_vaddr);
		spans_release(&file->units[i].containers);
		line_files_release(&file->units[i].files);
		line_table_release(&file->units[i].lines);
	}
	free(file->units);
	spans_release(&file->units_by_offset);
	free(file);
}

void
debuginfo_free(struct debuginfo *info)
{
	if (info == NULL)
		return;
	while (info->files != NULL) {
		struct dwarf_file *file = info->files;

		info->files = file->next;
		free_file(file);
	}
	spans_release(&info->code);
	spans_release(&info->units_by_vaddr);
	pool_release(&info->pool);
	free(info);
}

bool
debuginfo_is_damaged(const struct debuginfo *info)
{
	return (info->faults > 0);
}

bool
debuginfo_may_be_too_new(const struct debuginfo *info, uint64_t vaddr)
{
	return (info->has_newer_units && unit_at(info, vaddr) == NULL);
}
