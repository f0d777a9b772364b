/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens an image's DWARF, and finds which unit has each range of its code. */
#include <unistd.h>

#include "dwarfdata.h"

/*
 * Where a relocatable file's code is put. At 0, where its first function lies,
 * a range would look like the end of its list.
 */
#define MODULE_BIAS 0x10000000

bool
debuginfo_is_in(const struct elf_file *file)
{
	return (dwarf_find_section(file, ".debug_info") != NULL);
}

bool
debuginfo_may_have_links(const struct elf_file *file)
{
	return (dwarf_find_section(file, ".debug_addr") != NULL ||
	    dwarf_find_section(file, ".debug_sup") != NULL ||
	    dwarf_find_section(file, ".gnu_debugaltlink") != NULL);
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
		parts = &unit->functions;
	}
	for (size_t i = 0; i < parts->count; i++)
		if (!spans_add(spans, parts->all[i].start, parts->all[i].end,
			item))
			unit->file->info->out_of_memory = true;
}

/* Most units are never hit, so one stays open only if it has kept something. */
static void
add_stated_ranges(struct unit *unit, struct spans *spans, uint32_t item)
{
	struct dwarf_entry root = entry_at((struct entry_place){ .unit = unit,
	    .offset = unit->offset });

	if (root.die == NULL)
		return;
	unit->is_skeleton |= unit->split_name != NULL;
	if (entry_form(root, DW_AT_high_pc) != 0 ||
	    entry_form(root, DW_AT_ranges) != 0)
		entry_add_ranges(root, spans, item);
	else if (entry_tag(root) == DW_TAG_compile_unit || unit->is_skeleton)
		add_implied_ranges(unit, spans, item);
	entry_release(root);
	if (!unit->is_skeleton && !unit->has_lines)
		unit_close(unit);
}

/* Before DWARF 5, only its first entry shows that a unit is a skeleton. */
static bool
may_be_old_skeleton(const struct unit *unit)
{
	return (unit->version < 5 &&
	    unit->file->sections[SECTION_ADDR].left > 0);
}

/*
 * .debug_aranges spares reading the units that it lists, but it often lists
 * only some. Of the units that had a copy of one function, the first is linked.
 */
static void
place_units(struct debuginfo *info, struct cursor listed_ranges)
{
	struct dwarf_file *own = info->own;
	bool *is_listed = dwarf_got(info,
	    array_new(own->unit_count, sizeof(bool)));
	struct spans spans = { 0 };

	if (is_listed == NULL)
		return;
	dwarf_add_listed_ranges(info, listed_ranges, &spans);
	for (size_t i = 0; i < spans.count; i++)
		is_listed[(uint32_t)~spans.all[i].item] = true;
	for (uint32_t i = 0; i < own->unit_count; i++)
		if ((!is_listed[i] || may_be_old_skeleton(&own->units[i])) &&
		    unit_open(&own->units[i]))
			add_stated_ranges(&own->units[i], &spans, ~i);
	free(is_listed);
	spans_finish(&spans);
	info->units_by_vaddr = spans;
}

struct debuginfo *
debuginfo_open(struct elf_file *file, const struct spans *functions,
    struct dwarf_finder finder)
{
	struct debuginfo *info = calloc(1, sizeof(*info));

	if (info == NULL)
		return (NULL);
	info->deferred.fd = -1;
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
	dwarf_open_own(info, file);
	if (!info->out_of_memory)
		place_units(info,
		    dwarf_load_section(info, file, ".debug_aranges"));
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
	while (info->files != NULL) {
		struct dwarf_file *file = info->files;

		info->files = file->next;
		dwarf_file_free(file);
	}
	if (info->deferred.fd >= 0)
		close(info->deferred.fd);
	spans_release(&info->code);
	spans_release(&info->units_by_vaddr);
	pool_release(&info->pool);
	free(info);
}

bool
debuginfo_is_damaged(const struct debuginfo *info)
{
	return (info->is_damaged);
}

bool
debuginfo_may_be_too_new(const struct debuginfo *info, uint64_t vaddr)
{
	return (info->has_newer_units && unit_at(info, vaddr) == NULL);
}
