/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the dwarf*.c files share; only they call libdwarf. Errors are recorded
 * in struct debuginfo, and each public function checks there before it returns.
 */
#pragma once

#include "compat/dwarfshim.h"
#include "libpmclog/support/pool.h"

#include "debuginfo.h"
#include "linefiles.h"

#define NO_SCOPE UINT32_MAX
#define NO_LINES UINT64_MAX

/* A function with code, or one call that was inlined into it. */
struct scope {
	uint64_t offset; /* of its entry */
	uint64_t start;	 /* of its first range */
	uint32_t caller, depth;
	struct description *description; /* once it was hit */
};

struct description {
	const char *name, *symbol; /* NULL if it has none */
	/* Unqualified. NULL for a label, and for what the compiler made up. */
	const char *written_name;
	struct pmcimage_position declaration, call;
};

/*
 * Each part of a unit is read when it is first needed. With -gsplit-dwarf, the
 * image has only a skeleton with the addresses and lines, and the entries are
 * in a split unit of another file.
 */
struct unit {
	struct dwarf_file *file;
	uint64_t offset; /* of its first entry */
	unsigned version, address_size, offset_size;
	uint64_t lines_offset;			 /* or NO_LINES */
	uint64_t addresses_offset, lists_offset; /* of what it has by index */
	uint64_t base;				 /* of its lists of ranges */
	bool is_c;
	bool has_scopes, has_files, has_lines, has_split;

	uint64_t split_id;	/* equal in a skeleton and its split unit */
	const char *split_name; /* in a skeleton, of the .dwo file */
	struct unit *split, *skeleton;

	struct scope *scopes;
	size_t scope_count;
	struct spans scopes_by_vaddr;
	/*
	 * The offsets within each namespace, type or function that has
	 * functions.
	 */
	struct spans containers;

	const char *directory; /* the compiler's, or NULL */
	struct line_files files;
	struct line_table lines;
};

enum dwarf_section {
	SECTION_INFO,
	SECTION_ABBREV,
	SECTION_STR_OFFSETS,
	SECTION_STR,
	SECTION_RNGLISTS, /* a split unit has none of those that follow */
	SECTION_LINE_STR,
	SECTION_ADDR,
	SECTION_RANGES,
	SECTION_LINE,
	SECTIONS
};

/* The DWARF of the image, of dwz's shared file, or of one split unit. */
struct dwarf_file {
	struct debuginfo *info;
	struct cursor sections[SECTIONS];
	bool is_split;
	struct shim_object object;
	Dwarf_Debug dbg; /* NULL if it could not be opened */
	Dwarf_Error error;
	struct unit *units;
	size_t unit_count;
	struct spans units_by_offset;
	struct dwarf_file *next;
};

/* A .dwp file, which has the split units of a whole image. */
struct dwarf_package {
	bool was_searched;
	struct cursor index;
	struct cursor sections[SECTIONS];
};

struct debuginfo {
	struct dwarf_file *files; /* a list of all */
	struct dwarf_file *own, *shared;
	struct dwarf_package package;
	struct dwarf_finder finder;
	unsigned word_size;
	uint64_t bias; /* an address in the DWARF minus its vaddr */
	struct spans code;
	const struct spans *functions; /* those that can be unwound */
	struct spans units_by_vaddr;   /* each item is ~ an index in own */
	struct pool pool;
	size_t faults;
	bool has_newer_units; /* than libdwarf reads */
	bool out_of_memory;
};

/* An entry (a DIE) that libdwarf has read. */
struct dwarf_entry {
	struct unit *unit;
	Dwarf_Die die; /* NULL if there is none */
};

/* Where an entry is. */
struct entry_place {
	struct unit *unit;
	uint64_t offset;
};

/* dwarfopen.c */

/* Loads the sections whose names end in `suffix`, which is empty or .dwo. */
void dwarf_load_sections(struct debuginfo *info, struct elf_file *elf,
    const char *suffix, struct cursor sections[SECTIONS]);

/* Empty if it is absent or damaged. It lasts as long as `info`. */
struct cursor dwarf_load_section(struct debuginfo *info, struct elf_file *elf,
    const char *name);

/* Lists the units of `sections`. Returns NULL if out of memory. */
struct dwarf_file *dwarf_file_open(struct debuginfo *info,
    const struct cursor sections[SECTIONS], bool is_split);

/* dwarflinks.c */

/* Sets info->shared, if `elf` refers to such a file and it is found. */
void dwarf_open_shared(struct debuginfo *info, struct elf_file *elf);

/* The split unit of `unit`, if it has one and that is found; or else `unit`. */
struct unit *unit_with_entries(struct unit *unit);

/* dwarfentry.c */

/* Whether a call that was given &file->error has a result. */
bool dwarf_gave(struct dwarf_file *file, int result);

/* Returns `memory`, and records out of memory if that is NULL. */
void *dwarf_got(struct debuginfo *info, void *memory);

/* Item `index` of the table at `offset`. If there is none, sets `*overrun`. */
uint64_t dwarf_table_item(struct cursor section, uint64_t offset,
    uint64_t index, unsigned size, bool *overrun);

/* As dwarf_table_item(), for the addresses of `unit`. */
uint64_t unit_address(const struct unit *unit, uint64_t index, bool *overrun);

/* These return NULL, 0 or false for what is absent. */
struct dwarf_entry entry_at(struct entry_place place);
struct dwarf_entry entry_child(struct dwarf_entry entry);
struct dwarf_entry entry_sibling(struct dwarf_entry entry);
uint64_t entry_offset(struct dwarf_entry entry);
unsigned entry_tag(struct dwarf_entry entry);
unsigned entry_form(struct dwarf_entry entry, unsigned attribute);
bool entry_number(struct dwarf_entry entry, unsigned attribute,
    uint64_t *number);
bool entry_address(struct dwarf_entry entry, unsigned attribute,
    uint64_t *address);
bool entry_link(struct dwarf_entry entry, unsigned attribute,
    struct entry_place *target);
const char *entry_string(struct dwarf_entry entry, unsigned attribute);

void entry_release(struct dwarf_entry entry);

/* dwarfranges.c */

/* Adds a span for each range of an entry that is code, and returns how many. */
size_t entry_add_ranges(struct dwarf_entry entry, struct spans *spans,
    uint32_t item);

/* dwarfscopes.c */

void unit_read_scopes(struct unit *unit);

/* dwarfnames.c */

/* NULL means out of memory. */
const struct description *scope_describe(struct unit *unit,
    struct scope *scope);

/* dwarflines.c */

/* These accept a split unit, and use its skeleton. */
const char *unit_file(struct unit *unit, uint64_t number);
struct pmcimage_position unit_position(struct unit *unit, uint64_t vaddr);

void unit_read_files(struct unit *unit);
void unit_read_lines(struct unit *unit);

/* The image's own unit with the code at `vaddr`, or NULL. */
static inline struct unit *
unit_at(const struct debuginfo *info, uint64_t vaddr)
{
	const struct span *span = spans_find(&info->units_by_vaddr, vaddr);

	return (span == NULL ? NULL : &info->own->units[~span->item]);
}
