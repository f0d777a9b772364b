/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Opens the files that DWARF refers to: the shared file of dwz, a split unit's
 * .dwo file, and the .dwp package of those. Each must have the id that the
 * reference has.
 */
#include <stdio.h>

#include "libimage/elf/elflayout.h"

#include "dwarfdata.h"

/* The numbers of the columns in a package's index. */
enum {
	COLUMN_INFO = 1,
	COLUMN_ABBREV = 3,
	COLUMN_STR_OFFSETS = 6,
	COLUMN_RNGLISTS = 8 /* in version 2, macros */
};

#define COLUMNS_MAX 16

struct shared_search {
	struct debuginfo *info;
	struct dwarf_link link;
	char id[BUILD_ID_MAX + 1];
	bool is_standard; /* the id is in .debug_sup, and is no build id */
};

struct split_search {
	struct debuginfo *info;
	struct unit *skeleton;
};

static void
find(struct debuginfo *info, const struct dwarf_link *link,
    dwarf_accept_function *accept, void *search)
{
	if (!info->finder.find(info->finder.context, link, accept, search))
		info->out_of_memory = true;
}

/* Returns the name in a .debug_sup section, and sets `id`. */
static const char *
read_supplement(struct cursor c, char id[BUILD_ID_MAX + 1])
{
	const char *name;
	struct cursor checksum;

	cursor_take(&c, 3); /* its version, and which of the two files it is */
	name = cursor_get_string(&c);
	checksum = cursor_part(&c, cursor_get_leb(&c, false));
	build_id_to_hex(id, checksum.at, checksum.left);
	return (name);
}

static bool
accept_shared(void *context, struct elf_file *file)
{
	struct shared_search *search = context;
	struct elf_notes notes = { .build_id = "" };
	struct debuginfo *info = search->info;
	struct cursor sections[SECTIONS];

	if (search->is_standard)
		read_supplement(dwarf_load_section(info, file, ".debug_sup"),
		    notes.build_id);
	else
		notes = elf_read_notes(file);
	if (strcmp(notes.build_id, search->id) != 0)
		return (false);
	dwarf_load_sections(info, file, "", sections);
	info->shared = dwarf_file_open(info, sections, false);
	return (true);
}

void
dwarf_open_shared(struct debuginfo *info, struct elf_file *file)
{
	struct cursor c = dwarf_load_section(info, file, ".gnu_debugaltlink");
	struct shared_search search = { .info = info,
		.link = { .kind = DWARF_LINK_SHARED },
		.is_standard = c.left == 0 };

	if (search.is_standard) {
		search.link.name = read_supplement(dwarf_load_section(info,
						       file, ".debug_sup"),
		    search.id);
	} else {
		search.link.name = cursor_get_string(&c);
		build_id_to_hex(search.id, c.at, c.left);
	}
	search.link.build_id = search.id;
	if (search.link.name[0] != '\0' && search.id[0] != '\0')
		find(info, &search.link, accept_shared, &search);
}

/* A split unit has lists of its own in DWARF 5, after their header. */
static void
join(struct unit *skeleton, struct unit *split)
{
	skeleton->split = split;
	split->skeleton = skeleton;
	split->base = skeleton->base;
	split->addresses_offset = skeleton->addresses_offset;
	split->lists_offset = split->version < 5 ? skeleton->lists_offset :
	    split->offset_size == 4		 ? 12 :
						   20;
}

static bool
open_split(struct unit *skeleton, const struct cursor sections[SECTIONS])
{
	struct dwarf_file *file = dwarf_file_open(skeleton->file->info,
	    sections, true);

	for (size_t i = 0; file != NULL && i < file->unit_count; i++) {
		if (unit_open(&file->units[i]) &&
		    file->units[i].split_id == skeleton->split_id) {
			join(skeleton, &file->units[i]);
			return (true);
		}
	}
	return (false);
}

static bool
accept_split(void *context, struct elf_file *file)
{
	struct split_search *search = context;
	struct cursor sections[SECTIONS];

	dwarf_load_sections(search->info, file, ".dwo", sections);
	return (open_split(search->skeleton, sections));
}

/* A package's index: a hash table of ids, and tables of offsets and sizes. */
struct package_index {
	bool has_lists;
	uint32_t columns, rows, slots;
	struct cursor ids, slot_rows, headings, offsets, sizes;
};

static struct package_index
read_index(struct cursor c)
{
	struct package_index index = { .has_lists = cursor_get32(&c) != 2 };

	index.columns = cursor_get32(&c);
	index.rows = cursor_get32(&c);
	index.slots = cursor_get32(&c);
	if (index.columns > COLUMNS_MAX)
		return ((struct package_index){ 0 });
	index.ids = cursor_part(&c, 8 * (uint64_t)index.slots);
	index.slot_rows = cursor_part(&c, 4 * (uint64_t)index.slots);
	index.headings = cursor_part(&c, 4 * (uint64_t)index.columns);
	index.offsets = cursor_part(&c,
	    4 * (uint64_t)index.columns * index.rows);
	index.sizes = cursor_part(&c, 4 * (uint64_t)index.columns * index.rows);
	return (c.overrun ? (struct package_index){ 0 } : index);
}

/* Rows count from 1. Returns 0 if the package has no such unit. */
static uint64_t
row_of(const struct package_index *index, uint64_t id)
{
	uint64_t mask = index->slots - 1, step = (id >> 32 & mask) | 1;
	bool overrun = false;

	for (uint64_t i = 0; i < index->slots; i++) {
		uint64_t slot = (id + i * step) & mask;
		uint64_t row = dwarf_table_item(index->slot_rows, 0, slot, 4,
		    &overrun);

		if (row == 0 ||
		    dwarf_table_item(index->ids, 0, slot, 8, &overrun) == id)
			return (row <= index->rows ? row : 0);
	}
	return (0);
}

static enum dwarf_section
section_in_column(const struct package_index *index, uint32_t column)
{
	bool overrun = false;

	switch (dwarf_table_item(index->headings, 0, column, 4, &overrun)) {
	case COLUMN_INFO:
		return (SECTION_INFO);
	case COLUMN_ABBREV:
		return (SECTION_ABBREV);
	case COLUMN_STR_OFFSETS:
		return (SECTION_STR_OFFSETS);
	case COLUMN_RNGLISTS:
		return (index->has_lists ? SECTION_RNGLISTS : SECTIONS);
	default:
		return (SECTIONS);
	}
}

/* A unit's parts of the package's sections are those of its .dwo file. */
static bool
open_from_package(struct unit *skeleton, const struct dwarf_package *package)
{
	struct package_index index = read_index(package->index);
	uint64_t row = row_of(&index, skeleton->split_id);
	struct cursor sections[SECTIONS] = {
		[SECTION_STR] = package->sections[SECTION_STR]
	};
	bool overrun = false;

	for (uint32_t column = 0; row != 0 && column < index.columns;
	     column++) {
		enum dwarf_section section = section_in_column(&index, column);
		uint64_t cell = (row - 1) * index.columns + column;
		struct cursor c;

		if (section == SECTIONS)
			continue;
		c = package->sections[section];
		cursor_part(&c,
		    dwarf_table_item(index.offsets, 0, cell, 4, &overrun));
		sections[section] = cursor_part(&c,
		    dwarf_table_item(index.sizes, 0, cell, 4, &overrun));
		overrun |= c.overrun;
	}
	unit_check(skeleton, overrun);
	return (row != 0 && !overrun && open_split(skeleton, sections));
}

/* A package has no id of its own, so it must have some unit of the image. */
static bool
accept_package(void *context, struct elf_file *file)
{
	struct debuginfo *info = context;
	struct cursor bytes = dwarf_load_section(info, file, ".debug_cu_index");
	struct package_index index = read_index(bytes);

	for (size_t i = 0; i < info->own->unit_count; i++) {
		if (info->own->units[i].is_skeleton &&
		    row_of(&index, info->own->units[i].split_id) != 0) {
			info->package.index = bytes;
			dwarf_load_sections(info, file, ".dwo",
			    info->package.sections);
			return (true);
		}
	}
	return (false);
}

static void
find_split(struct unit *skeleton)
{
	struct debuginfo *info = skeleton->file->info;
	struct dwarf_link package = { .kind = DWARF_LINK_PACKAGE,
		.name = ".dwp",
		.build_id = "" };
	struct dwarf_link unit = { .kind = DWARF_LINK_UNIT,
		.name = skeleton->split_name,
		.directory = skeleton->directory,
		.build_id = "" };

	pthread_mutex_lock(info->finder.lock);
	if (!info->package.was_searched)
		find(info, &package, accept_package, info);
	info->package.was_searched = true;
	if (!open_from_package(skeleton, &info->package))
		find(info, &unit, accept_split,
		    &(struct split_search){ .info = info,
			.skeleton = skeleton });
	pthread_mutex_unlock(info->finder.lock);
}

struct unit *
unit_with_entries(struct unit *unit)
{
	if (unit->split_name != NULL && !unit->has_split)
		find_split(unit);
	unit->has_split = true;
	return (unit->split != NULL ? unit->split : unit);
}

bool
debuginfo_follow_links(struct debuginfo *info)
{
	for (size_t i = 0; i < info->own->unit_count; i++) {
		struct unit *unit = &info->own->units[i];

		if (!unit->is_skeleton)
			continue;
		unit_enter(unit);
		unit_with_entries(unit);
		unit_leave(unit);
	}
	return (!info->out_of_memory);
}
