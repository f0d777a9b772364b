/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a unit's files when one is first needed, and apart from them its lines.
 */
#include <errno.h>

#include "dwarfdata.h"

/* The length of a table takes at most this many bytes. */
#define LENGTH_MAX 12

static struct cursor
table_of(struct unit *unit)
{
	struct cursor head;
	unsigned offset_size;
	uint64_t length;
	void *copy;

	if (unit->line_bytes.left > 0)
		return (unit->line_bytes);
	head = dwarf_section_part(unit->file, SECTION_LINE, unit->lines_offset,
	    LENGTH_MAX, &copy);
	length = cursor_dwarf_length(&head, &offset_size);
	free(copy);
	unit->line_bytes = dwarf_section_part(unit->file, SECTION_LINE,
	    unit->lines_offset, length + LENGTH_MAX, &copy);
	if (copy != NULL &&
	    dwarf_got(unit->file->info, pool_keep(&unit->pool, copy)) == NULL)
		unit->line_bytes = (struct cursor){ 0 };
	return (unit->line_bytes);
}

static void
note_result(struct unit *unit, int error)
{
	unit_check(unit, error == ENOEXEC);
	if (error == ENOMEM)
		unit->file->info->out_of_memory = true;
}

void
unit_read_files(struct unit *unit)
{
	struct line_strings strings = {
		.common = unit->file->sections[SECTION_STR],
		.own = unit->file->sections[SECTION_LINE_STR]
	};

	if (!unit->has_files && unit->lines_offset != NO_LINES)
		note_result(unit,
		    line_files_read(&unit->files, table_of(unit), &strings,
			unit->directory));
	unit->has_files = true;
}

void
unit_read_lines(struct unit *unit)
{
	struct debuginfo *info = unit->file->info;

	if (!unit->has_lines && unit->lines_offset != NO_LINES)
		note_result(unit,
		    line_table_read(&unit->lines, table_of(unit), &info->code,
			info->bias));
	unit->has_lines = true;
}

const char *
unit_file(struct unit *unit, uint64_t number)
{
	const char *path;

	if (unit->skeleton != NULL)
		unit = unit->skeleton;
	unit_read_files(unit);
	if (!line_files_path(&unit->files, number, &path))
		unit->file->info->out_of_memory = true;
	return (path);
}

struct pmcimage_position
unit_position(struct unit *unit, uint64_t vaddr)
{
	const struct line_row *row;

	if (unit->skeleton != NULL)
		unit = unit->skeleton;
	unit_read_lines(unit);
	if ((row = line_table_find(&unit->lines, vaddr)) == NULL)
		return ((struct pmcimage_position){ 0 });
	return ((struct pmcimage_position){ .file = unit_file(unit, row->file),
	    .line = row->line });
}

bool
debuginfo_row_at(struct debuginfo *info, uint64_t vaddr,
    enum row_verdict *verdict)
{
	struct unit *unit = unit_at(info, vaddr - 1);
	const struct line_row *before;

	*verdict = ROW_UNKNOWN;
	if (unit == NULL)
		return (true);
	unit_enter(unit);
	unit_read_lines(unit);
	if ((before = line_table_find(&unit->lines, vaddr - 1)) != NULL)
		*verdict = line_table_find(&unit->lines, vaddr) == before ?
		    ROW_CONTINUES :
		    ROW_STARTS;
	unit_leave(unit);
	return (!info->out_of_memory);
}
