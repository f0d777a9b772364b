/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Steps through the entries of a unit by their sizes, and reads no attribute.
 * Nearly all entries are types, and libdwarf takes longer to pass them than
 * llvm-symbolizer takes for its whole work.
 */
#pragma once

#include "dwarfdata.h"

/* What the entries with one code have in common. */
struct abbreviation {
	uint64_t code;
	uint32_t tag;
	uint32_t first_step;
	bool has_children, is_declaration;
	bool has_addresses; /* DW_AT_low_pc or DW_AT_ranges */
};

struct entry_walk {
	const struct unit *unit;
	struct cursor bytes;		    /* `overrun` means damage */
	struct abbreviation *abbreviations; /* by code */
	size_t abbreviation_count;
	struct skip_step *steps;
	size_t step_count;
};

/*
 * Starts at the first entry of the open `unit`. Returns false if out of memory.
 * Release `walk` either way.
 */
bool entry_walk_start(struct entry_walk *walk, const struct unit *unit);
void entry_walk_release(struct entry_walk *walk);

/* The offset of the next entry. */
static inline uint64_t
entry_walk_offset(const struct entry_walk *walk)
{
	return (walk->unit->end - walk->bytes.left);
}

/*
 * Steps over one entry, to its first child if it has any. Returns its
 * abbreviation, or NULL after the last of some children and after damage.
 */
const struct abbreviation *entry_walk_next(struct entry_walk *walk);

/* Steps over the children of the latest entry, which has some. */
void entry_walk_skip_children(struct entry_walk *walk);
