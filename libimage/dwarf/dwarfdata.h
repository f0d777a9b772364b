/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the dwarf*.c files share; only they call libdwarf. Errors are recorded
 * in struct debuginfo, and each public function checks there before it returns.
 *
 * A function that is given a unit or one of its entries needs the unit's lock,
 * except while debuginfo_open() runs. A thread holds one such lock at a time.
 */
#pragma once

#include <stdatomic.h>

#include "compat/dwarfshim.h"
#include "libpmclog/support/pool.h"

#include "debuginfo.h"
#include "linefiles.h"

#define NO_SCOPE UINT32_MAX
#define NO_LINES UINT64_MAX

/* A function with code, or one call that was inlined into it. */
struct scope {
	uint64_t offset; /* of its entry */
	uint64_t start;	 /* of a function's first range */
	uint32_t caller, depth;
	uint32_t function;   /* the outermost caller, or itself */
	uint32_t last_call;  /* in a function */
	bool has_code;	     /* of a call, known with its function's calls */
	struct spans *calls; /* in a function, once it was hit */
	struct description *description; /* once it was hit */
};

struct description {
	const char *name, *symbol; /* NULL if it has none */
	/* Unqualified. NULL for a label, and for what the compiler made up. */
	const char *written_name;
	struct pmcimage_position declaration, call;
};

/*
 * libdwarf sees each unit as a file of its own, so that threads share nothing.
 */
struct unit_reader {
	struct cursor bytes; /* from the unit's header on */
	void *copy; /* their memory, if they are from a deferred section */
	struct shim_object object;
	Dwarf_Debug dbg; /* NULL if the unit cannot be read */
	Dwarf_Error error;
};

/*
 * Each part of a unit is read when it is first needed. With -gsplit-dwarf, the
 * image has only a skeleton with the addresses and lines, and the entries are
 * in a split unit of another file.
 */
struct unit {
	/* These do not change once the file is open. */
	struct dwarf_file *file;
	uint64_t start, end; /* in .debug_info */
	uint64_t offset;     /* of its first entry */
	uint64_t abbreviations_offset;
	unsigned version, address_size, offset_size;
	bool is_skeleton;
	uint64_t split_id; /* equal in a skeleton and its split unit */
	struct unit *skeleton;

	pthread_mutex_t
	    lock; /* for all below; a split unit uses its skeleton's */
	struct unit_reader *reader; /* once it is open */
	struct pool pool;
	size_t faults;
	bool has_scopes, has_files, has_lines, has_split;

	/* From its first entry. */
	uint64_t lines_offset;			 /* or NO_LINES */
	uint64_t addresses_offset, lists_offset; /* of what it has by index */
	uint64_t base;				 /* of its lists of ranges */
	bool is_c;
	const char *directory;	/* the compiler's, or NULL */
	const char *split_name; /* in a skeleton, of the .dwo file */

	struct unit *split;
	struct scope *scopes; /* in the order of their entries */
	size_t scope_count;
	struct spans functions; /* by vaddr; each item is a scope */
	/* The offsets within each namespace, type or function that has
	 * functions. */
	struct spans containers;
	struct cursor line_bytes;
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
	struct cursor sections[SECTIONS]; /* empty if deferred */
	bool is_split;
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

/*
 * The large sections of the image's own file, which are read a unit at a time.
 */
struct deferred_sections {
	int fd; /* -1 if there are none */
	struct timespec modified;
	struct pmclog_bytes all[SECTIONS];
};

struct debuginfo {
	struct dwarf_file *own, *shared;
	struct deferred_sections deferred;
	struct dwarf_finder finder;
	unsigned word_size;
	uint64_t bias; /* an address in the DWARF minus its vaddr */
	struct spans code;
	const struct spans *functions; /* those that can be unwound */
	struct spans units_by_vaddr;   /* each item is ~ an index in own */
	atomic_bool has_newer_units;   /* than libdwarf reads */
	atomic_bool is_damaged, out_of_memory;

	/* Under the finder's lock. */
	struct dwarf_file *files; /* a list of all */
	struct dwarf_package package;
	struct pool pool; /* of the sections */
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

/* dwarfsections.c */

const char *dwarf_section_name(enum dwarf_section section);

/* The section of `elf` with that name, or its compressed form; or NULL. */
const struct elf_section *dwarf_find_section(const struct elf_file *elf,
    const char *name);

/* Call it before the sections of the image's own `elf` are loaded. */
void dwarf_defer_sections(struct debuginfo *info, struct elf_file *elf);

/* Loads the sections whose names end in `suffix`, which is empty or .dwo. */
void dwarf_load_sections(struct debuginfo *info, struct elf_file *elf,
    const char *suffix, struct cursor sections[SECTIONS]);

/* Empty if it is absent or damaged. It lasts as long as `info`. */
struct cursor dwarf_load_section(struct debuginfo *info, struct elf_file *elf,
    const char *name);

uint64_t dwarf_section_size(const struct dwarf_file *file,
    enum dwarf_section section);

/*
 * Up to `size` bytes at `offset` in a section, or none after an error. `*copy`
 * gets their memory, to free, if the section is deferred; or else NULL.
 */
struct cursor dwarf_section_part(const struct dwarf_file *file,
    enum dwarf_section section, uint64_t offset, uint64_t size, void **copy);

/* dwarfunits.c */

/* Lists the units of `sections`. Returns NULL if out of memory. */
struct dwarf_file *dwarf_file_open(struct debuginfo *info,
    const struct cursor sections[SECTIONS], bool is_split);
void dwarf_file_free(struct dwarf_file *file);

/* As dwarf_file_open() for the image's own `elf`. Sets info->own. */
void dwarf_open_own(struct debuginfo *info, struct elf_file *elf);

/* Reads the unit's first entry, once. Returns whether it has entries. */
bool unit_open(struct unit *unit);

/* Frees the reader, which nothing may point into. It can be opened again. */
void unit_close(struct unit *unit);

static inline pthread_mutex_t *
unit_mutex(struct unit *unit)
{
	return (unit->skeleton != NULL ? &unit->skeleton->lock : &unit->lock);
}

/* Takes the lock of `unit`, and opens it. */
static inline void
unit_enter(struct unit *unit)
{
	pthread_mutex_lock(unit_mutex(unit));
	unit_open(unit);
}

static inline void
unit_leave(struct unit *unit)
{
	pthread_mutex_unlock(unit_mutex(unit));
}

/* Counts a fault of `unit`, if `is_damaged`. */
static inline void
unit_check(struct unit *unit, bool is_damaged)
{
	if (is_damaged) {
		unit->faults++;
		unit->file->info->is_damaged = true;
	}
}

/* dwarflinks.c */

/* Sets info->shared, if `elf` refers to such a file and it is found. */
void dwarf_open_shared(struct debuginfo *info, struct elf_file *elf);

/* The split unit of `unit`, if it has one and that is found; or else `unit`. */
struct unit *unit_with_entries(struct unit *unit);

/* dwarfentry.c */

/* Returns `memory`, and records out of memory if that is NULL. */
void *dwarf_got(struct debuginfo *info, void *memory);

/* Item `index` of the table at `offset`. If there is none, sets `*overrun`. */
uint64_t dwarf_table_item(struct cursor section, uint64_t offset,
    uint64_t index, unsigned size, bool *overrun);

/* As dwarf_table_item(), for the addresses of `unit`. */
uint64_t unit_address(const struct unit *unit, uint64_t index, bool *overrun);

/* These return NULL, 0 or false for what is absent. */
struct dwarf_entry entry_at(struct entry_place place);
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

/*
 * Adds a span for each range of code that `table`, a .debug_aranges, gives to a
 * unit of the image. Its item is ~ the unit's index.
 */
void dwarf_add_listed_ranges(struct debuginfo *info, struct cursor table,
    struct spans *spans);

/* dwarfscopes.c */

/* Lists the scopes, and reads the ranges of those that are functions. */
void unit_read_scopes(struct unit *unit);

/* The calls in a scope that is a function, by vaddr. NULL if out of memory. */
const struct spans *unit_calls_in(struct unit *unit, uint32_t function);

/* dwarfnames.c */

/* It may leave `unit` for a while. NULL means out of memory. */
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
