/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Hands libdwarf its sections, and lists the units by the ranges in their first
 * entries. .debug_aranges is not used, since it is often missing or partial.
 */
#include <errno.h>
#include <stdio.h>

#include "libimage/elf/elffile.h"

#include "dwarfdata.h"

/*
 * Where a relocatable file's code is put. At 0, where its first function lies,
 * a range would look like the end of its list.
 */
#define MODULE_BIAS 0x10000000

static const struct elf_section *
section_called(const struct elf_file *file, const char *name)
{
	const struct elf_section *section = elf_file_section(file, name);
	char old_name[32];

	snprintf(old_name, sizeof(old_name), ".z%s", name + 1);
	return (section != NULL ? section : elf_file_section(file, old_name));
}

bool
debuginfo_is_in(const struct elf_file *file)
{
	return (section_called(file, ".debug_info") != NULL);
}

static struct cursor
load_section(struct debuginfo *info, struct elf_file *file, const char *name)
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

/* The same, for one that libdwarf reads. */
static struct cursor
share_section(struct debuginfo *info, struct elf_file *file, const char *name)
{
	struct cursor bytes = load_section(info, file, name);

	if (bytes.left > 0)
		info->object.sections[info->object.count++] =
		    (struct shim_section){ .name = name,
			    .bytes = bytes.at,
			    .size = bytes.left };
	return (bytes);
}

/*
 * A libdwarf with no DWARF 5 would misread such a unit, and stop there. So each
 * becomes an empty one of version 4 and of the same length, in our own copy.
 */
static void
blank_newer_units(struct debuginfo *info, struct cursor units)
{
	while (SHIM_DWARF_VERSION < 5 && units.left > 0 && !units.overrun) {
		uint64_t length = cursor_get32(&units);
		unsigned offset_size = length == UINT32_MAX ? 8 : 4;
		struct cursor unit, header;

		if (offset_size == 8)
			length = cursor_get64(&units);
		header = unit = cursor_part(&units, length);
		if (units.overrun || unit.left <= 2 + offset_size ||
		    cursor_get16(&header) <= SHIM_DWARF_VERSION)
			continue;
		memset(unit.at, 0, unit.left);
		unit.at[unit.big_endian ? 1 : 0] = 4;
		unit.at[2 + offset_size] = info->object.word_size;
		info->has_newer_units = true;
	}
}

static void
load_sections(struct debuginfo *info, struct elf_file *file)
{
	blank_newer_units(info, share_section(info, file, ".debug_info"));
	share_section(info, file, ".debug_abbrev");
	share_section(info, file, ".debug_str_offsets");
	share_section(info, file, ".debug_ranges");
	info->strings.common = share_section(info, file, ".debug_str");
	info->strings.own = share_section(info, file, ".debug_line_str");
	info->addresses = share_section(info, file, ".debug_addr");
	info->lines = load_section(info, file, ".debug_line");
	info->range_lists = load_section(info, file, ".debug_rnglists");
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

/* Takes a unit with what its header says. */
static void
add_unit(struct debuginfo *info, Dwarf_Die root, struct unit header,
    uint64_t end)
{
	struct unit *unit = dwarf_got(info,
	    array_room(info->units, info->unit_count, sizeof(*unit)));
	uint32_t number = info->unit_count;
	uint64_t language = 0;
	Dwarf_Addr base = 0;

	if (unit == NULL)
		return;
	info->units = unit;
	unit += info->unit_count++;
	*unit = header;
	dwarf_gave(info, dwarf_lowpc(root, &base, &info->error));
	entry_number(info, root, DW_AT_language, &language);
	entry_number(info, root, DW_AT_stmt_list, &unit->lines_offset);
	entry_number(info, root, DW_AT_addr_base, &unit->addresses_offset);
	entry_number(info, root, DW_AT_rnglists_base, &unit->lists_offset);
	unit->directory = entry_string(info, root, DW_AT_comp_dir);
	unit->base = base;
	unit->is_c = is_c(language);
	/* Of the units that had a copy of one function, the first is linked. */
	entry_add_ranges(info, unit, root, &info->units_by_vaddr, ~number);
	if (!spans_add(&info->units_by_offset, unit->offset, end, number))
		info->out_of_memory = true;
}

static void
list_units(struct debuginfo *info)
{
	Dwarf_Unsigned length, type_offset, end = 0, last = 0;
	Dwarf_Half version, address_size, offset_size, extension_size, type;
	Dwarf_Off abbreviations;
	Dwarf_Sig8 signature;
	Dwarf_Die root;

	for (; !info->out_of_memory &&
	     dwarf_gave(info,
		 dwarf_next_cu_header_d(info->dbg, true, &length, &version,
		     &abbreviations, &address_size, &offset_size,
		     &extension_size, &signature, &type_offset, &end, &type,
		     &info->error)) &&
	     end > last;
	     last = end) {
		if (!dwarf_gave(info,
			dwarf_siblingof_b(info->dbg, NULL, true, &root,
			    &info->error)))
			continue;
		add_unit(info, root,
		    (struct unit){ .offset = entry_offset(info, root),
			.version = version,
			.address_size = address_size == 4 ? 4 : 8,
			.offset_size = offset_size == 4 ? 4 : 8,
			.lines_offset = NO_LINES },
		    end);
		dwarf_dealloc(info->dbg, root, DW_DLA_DIE);
	}
	spans_finish(&info->units_by_vaddr);
	spans_finish(&info->units_by_offset);
}

struct debuginfo *
debuginfo_open(struct elf_file *file, const struct spans *functions)
{
	struct debuginfo *info = calloc(1, sizeof(*info));

	if (info == NULL)
		return (NULL);
	info->object = (struct shim_object){ .count = 1,
		.word_size = file->word_size,
		.big_endian = file->big_endian };
	info->functions = functions;
	info->bias = file->header.e_type == ET_REL ? MODULE_BIAS : 0;
	for (size_t i = 0; i < file->code_count; i++)
		info->out_of_memory |= !spans_add(&info->code,
		    file->code[i].vaddr,
		    file->code[i].vaddr + file->code[i].size, 0);
	spans_finish(&info->code);
	load_sections(info, file);
	if (shim_open(&info->object, &info->dbg) == DW_DLV_OK)
		list_units(info);
	else
		info->faults++;
	if (!info->out_of_memory)
		return (info);
	debuginfo_free(info);
	return (NULL);
}

void
debuginfo_free(struct debuginfo *info)
{
	if (info == NULL)
		return;
	if (info->dbg != NULL)
		shim_close(info->dbg);
	for (size_t i = 0; i < info->unit_count; i++) {
		free(info->units[i].scopes);
		spans_release(&info->units[i].scopes_by_vaddr);
		spans_release(&info->units[i].containers);
		line_files_release(&info->units[i].files);
		line_table_release(&info->units[i].lines);
	}
	free(info->units);
	spans_release(&info->code);
	spans_release(&info->units_by_vaddr);
	spans_release(&info->units_by_offset);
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
	return (info->has_newer_units &&
	    spans_find(&info->units_by_vaddr, vaddr) == NULL);
}
