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

/* Each part of a unit is read when it is first needed. */
struct unit {
	uint64_t offset; /* of its first entry */
	unsigned version, address_size, offset_size;
	uint64_t lines_offset;			 /* or NO_LINES */
	uint64_t addresses_offset, lists_offset; /* of what it has by index */
	uint64_t base;				 /* of its lists of ranges */
	bool is_c;
	bool has_scopes, has_files, has_lines;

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

struct debuginfo {
	struct shim_object object;
	struct cursor lines, addresses, range_lists; /* sections */
	struct line_strings strings;
	Dwarf_Debug dbg; /* NULL if it could not be opened */
	Dwarf_Error error;
	uint64_t bias; /* an address in the DWARF minus its vaddr */
	struct spans code;
	const struct spans *functions; /* those that can be unwound */
	struct unit *units;
	size_t unit_count;
	struct spans units_by_vaddr, units_by_offset;
	struct pool pool;
	size_t faults;
	bool has_newer_units; /* than libdwarf reads */
	bool out_of_memory;
};

/* dwarfentry.c */

/* Whether a call that was given &info->error has a result. */
bool dwarf_gave(struct debuginfo *info, int result);

/* Returns `memory`, and records out of memory if that is NULL. */
void *dwarf_got(struct debuginfo *info, void *memory);

/* These return NULL, 0 or false for what is absent. */
Dwarf_Die entry_at(struct debuginfo *, uint64_t offset);
uint64_t entry_offset(struct debuginfo *info, Dwarf_Die entry);
unsigned entry_tag(struct debuginfo *info, Dwarf_Die entry);
unsigned entry_form(struct debuginfo *info, Dwarf_Die entry,
    unsigned attribute);
bool entry_number(struct debuginfo *info, Dwarf_Die entry, unsigned attribute,
    uint64_t *number);
bool entry_link(struct debuginfo *info, Dwarf_Die entry, unsigned attribute,
    uint64_t *offset);
const char *entry_string(struct debuginfo *info, Dwarf_Die entry,
    unsigned attribute);

/* dwarfranges.c */

/* Adds a span for each range of an entry that is code, and returns how many. */
size_t entry_add_ranges(struct debuginfo *info, const struct unit *unit,
    Dwarf_Die entry, struct spans *spans, uint32_t item);

/* dwarfscopes.c */

void unit_read_scopes(struct debuginfo *info, struct unit *unit);

/* dwarfnames.c */

/* NULL means out of memory. */
const struct description *scope_describe(struct debuginfo *info,
    struct scope *scope);

/* dwarflines.c */

void unit_read_files(struct debuginfo *info, struct unit *unit);
void unit_read_lines(struct debuginfo *info, struct unit *unit);
const char *unit_file(struct debuginfo *info, struct unit *unit,
    uint64_t number);
struct pmcimage_position unit_position(struct debuginfo *info,
    struct unit *unit, uint64_t vaddr);
