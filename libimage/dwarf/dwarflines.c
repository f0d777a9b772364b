/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads a unit's files when one is first needed, and apart from them its lines.
 */
#include <errno.h>

#include "dwarfdata.h"

static struct cursor
table_of(const struct debuginfo *info, const struct unit *unit)
{
	struct cursor c = info->lines;

	cursor_part(&c, unit->lines_offset);
	return (c);
}

static void
note_result(struct debuginfo *info, int error)
{
	info->faults += error == ENOEXEC;
	info->out_of_memory |= error == ENOMEM;
}

void
unit_read_files(struct debuginfo *info, struct unit *unit)
{
	if (!unit->has_files && unit->lines_offset != NO_LINES)
		note_result(info,
		    line_files_read(&unit->files, table_of(info, unit),
			&info->strings, unit->directory));
	unit->has_files = true;
}

void
unit_read_lines(struct debuginfo *info, struct unit *unit)
{
	if (!unit->has_lines && unit->lines_offset != NO_LINES)
		note_result(info,
		    line_table_read(&unit->lines, table_of(info, unit),
			&info->code, info->bias));
	unit->has_lines = true;
}

const char *
unit_file(struct debuginfo *info, struct unit *unit, uint64_t number)
{
	const char *path;

	unit_read_files(info, unit);
	info->out_of_memory |= !line_files_path(&unit->files, number, &path);
	return (path);
}

struct pmcimage_position
unit_position(struct debuginfo *info, struct unit *unit, uint64_t vaddr)
{
	const struct line_row *row;

	unit_read_lines(info, unit);
	if ((row = line_table_find(&unit->lines, vaddr)) == NULL)
		return ((struct pmcimage_position){ 0 });
	return ((struct pmcimage_position){
	    .file = unit_file(info, unit, row->file),
	    .line = row->line });
}

bool
debuginfo_row_at(struct debuginfo *info, uint64_t vaddr,
    enum row_verdict *verdict)
{
	const struct span *span = spans_find(&info->units_by_vaddr, vaddr - 1);
	const struct line_row *before;
	struct unit *unit;

	*verdict = ROW_UNKNOWN;
	if (span == NULL)
		return (true);
	unit_read_lines(info, unit = &info->units[~span->item]);
	if ((before = line_table_find(&unit->lines, vaddr - 1)) != NULL)
		*verdict = line_table_find(&unit->lines, vaddr) == before ?
		    ROW_CONTINUES :
		    ROW_STARTS;
	return (!info->out_of_memory);
}
