/* SPDX-License-Identifier: BSD-2-Clause */
/* Gathers what a unit says of one source file. */
#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"

#include "dwarfdata.h"

static bool
add_line(struct debuginfo *info, struct pmcimage_source *source, uint32_t line,
    const char *function)
{
	struct pmcimage_source_line item = { .line = line,
		.function = function };

	if (line != 0 && !ARRAY_ADD(source->lines, source->line_count, &item))
		info->out_of_memory = true;
	return (!info->out_of_memory);
}

/* Marks each of the unit's numbers for the file, and takes its checksum. */
static void
mark_numbers(struct debuginfo *info, struct unit *unit, const char *clean,
    bool *is_file, struct pmcimage_source *source)
{
	for (size_t i = 0; i < unit->files.files.count; i++) {
		const struct line_file *file = &unit->files.files.all[i];
		const char *path = unit_file(unit, i);
		char *other;

		if (path == NULL ||
		    strcmp(path_name(path), path_name(clean)) != 0 ||
		    (other = dwarf_got(info, path_clean(path))) == NULL)
			continue;
		is_file[i] = strcmp(other, clean) == 0;
		free(other);
		if (is_file[i] && file->md5 != NULL) {
			memcpy(source->md5, file->md5, sizeof(source->md5));
			source->has_md5 = true;
		}
	}
}

static void
add_code_lines(struct debuginfo *info, struct unit *unit, const char *clean,
    struct pmcimage_source *source)
{
	size_t count = unit->files.files.count;
	bool *is_file = dwarf_got(info, array_new(count, sizeof(bool)));

	if (is_file == NULL)
		return;
	mark_numbers(info, unit, clean, is_file, source);
	for (size_t i = 0; i < unit->lines.row_count; i++) {
		const struct line_row *row = &unit->lines.rows[i];

		if (row->file < count && is_file[row->file] &&
		    !add_line(info, source, row->line, NULL))
			break;
	}
	free(is_file);
}

static void
add_declarations(struct debuginfo *info, struct unit *unit, const char *clean,
    struct pmcimage_source *source)
{
	unit_read_scopes(unit);
	for (size_t i = 0; i < unit->scope_count; i++) {
		const struct description *function;

		if (unit->scopes[i].caller == NO_SCOPE &&
		    unit_calls_in(unit, i) == NULL)
			return;
		if (!unit->scopes[i].has_code)
			continue;
		if ((function = scope_describe(unit, &unit->scopes[i])) == NULL)
			return;
		if (function->written_name != NULL &&
		    function->declaration.file != NULL &&
		    strcmp(function->declaration.file, clean) == 0 &&
		    !add_line(info, source, function->declaration.line,
			function->written_name))
			return;
	}
}

int
debuginfo_source(struct debuginfo *info, uint64_t vaddr, const char *file,
    struct pmcimage_source *source)
{
	struct unit *unit = unit_at(info, vaddr);
	char *clean;

	if (unit == NULL)
		return (0);
	if ((clean = path_clean(file)) == NULL)
		return (-1);
	unit_enter(unit);
	unit_read_files(unit);
	unit_read_lines(unit);
	add_code_lines(info, unit, clean, source);
	add_declarations(info, unit_with_entries(unit), clean, source);
	unit_leave(unit);
	free(clean);
	return (info->out_of_memory ? -1 : 1);
}
