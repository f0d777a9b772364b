/* SPDX-License-Identifier: BSD-2-Clause */
/* Walks a unit's tree for its functions, inlined calls and namespaces. */
#include "libpmclog/support/array.h"

#include "dwarfdata.h"

/* Far above any compiler's output; it bounds the recursion. */
#define NESTING_MAX 512

struct walk {
	struct debuginfo *info;
	struct unit *unit;
	size_t faults; /* before it began */
	uint64_t last; /* the offset of the latest entry */
	uint64_t last_function;
	struct spans labels; /* the first byte of each; an item is ~scope */
};

/* What an entry lies in. */
struct setting {
	uint32_t scope;
	unsigned nesting;
};

static void walk_children(struct walk *, struct dwarf_entry, struct setting);

static bool
goes_on(const struct walk *walk)
{
	return (walk->info->faults == walk->faults &&
	    !walk->info->out_of_memory);
}

/* Of the latest entry. Returns its number, or NO_SCOPE if out of memory. */
static uint32_t
append_scope(struct walk *walk, uint64_t start, uint32_t caller)
{
	struct unit *unit = walk->unit;
	struct scope *all = dwarf_got(walk->info,
	    array_room(unit->scopes, unit->scope_count, sizeof(*all)));

	if (all == NULL)
		return (NO_SCOPE);
	unit->scopes = all;
	all[unit->scope_count] = (struct scope){ .offset = walk->last,
		.start = start,
		.caller = caller,
		.depth = caller == NO_SCOPE ? 0 : all[caller].depth + 1 };
	return (unit->scope_count++);
}

/* Returns its number, or NO_SCOPE if the entry has no code. */
static uint32_t
add_scope(struct walk *walk, struct dwarf_entry entry, uint32_t caller)
{
	struct unit *unit = walk->unit;
	struct spans *spans = &unit->scopes_by_vaddr;
	size_t first = spans->count;

	if (entry_add_ranges(entry, spans, unit->scope_count) == 0)
		return (NO_SCOPE);
	return (append_scope(walk, spans->all[first].start, caller));
}

/* clang's assembler describes a function only as a label, with no size. */
static void
add_label(struct walk *walk, struct dwarf_entry entry)
{
	struct debuginfo *info = walk->info;
	uint64_t start;
	uint32_t scope;

	if (!entry_address(entry, DW_AT_low_pc, &start))
		return;
	start -= info->bias;
	if ((scope = append_scope(walk, start, NO_SCOPE)) != NO_SCOPE &&
	    !spans_add(&walk->labels, start, start + 1, ~scope))
		info->out_of_memory = true;
}

/*
 * Where the function of a label ends, by the rules for a symbol with no size.
 * Returns 0 for a label that lies inside another one's function.
 */
static uint64_t
end_of_label(const struct walk *walk, uint64_t start)
{
	const struct debuginfo *info = walk->info;
	const struct span *range = spans_find(&info->units_by_vaddr, start);
	const struct span *function = spans_find(info->functions, start);

	if (range == NULL || unit_at(info, start) != walk->unit)
		return (0);
	if (function != NULL)
		return (function->start == start ? function->end : 0);
	return (MIN(range->end,
	    MIN(spans_next_start(&walk->labels, start),
		spans_next_start(info->functions, start))));
}

/* Of the labels at one address, the first in the source names the function. */
static void
add_label_spans(struct walk *walk)
{
	struct spans *labels = &walk->labels;

	spans_finish(labels);
	for (size_t i = 0; i < labels->count; i++) {
		const struct span *label = &labels->all[i];

		if (spans_find(labels, label->start) == label &&
		    !spans_add(&walk->unit->scopes_by_vaddr, label->start,
			end_of_label(walk, label->start), ~label->item))
			walk->info->out_of_memory = true;
	}
	spans_release(labels);
}

static void
walk_container(struct walk *walk, struct dwarf_entry entry,
    struct setting setting)
{
	uint64_t offset = walk->last;

	walk_children(walk, entry, setting);
	if (walk->last_function > offset &&
	    !spans_add(&walk->unit->containers, offset + 1, walk->last + 1, 0))
		walk->info->out_of_memory = true;
}

/* In C++ a function with no code of its own may hold a lambda that has some. */
static void
walk_function(struct walk *walk, struct dwarf_entry entry,
    struct setting setting)
{
	walk->last_function = walk->last;
	if (entry_form(entry, DW_AT_declaration) != 0)
		return;
	setting.scope = add_scope(walk, entry, NO_SCOPE);
	if (!walk->unit->is_c)
		walk_container(walk, entry, setting);
	else if (setting.scope != NO_SCOPE)
		walk_children(walk, entry, setting);
}

static void
walk_call(struct walk *walk, struct dwarf_entry entry, struct setting setting)
{
	uint32_t scope;

	if (setting.scope == NO_SCOPE)
		return;
	if ((scope = add_scope(walk, entry, setting.scope)) != NO_SCOPE) {
		setting.scope = scope;
		walk_children(walk, entry, setting);
	}
}

static void
visit(struct walk *walk, struct dwarf_entry entry, struct setting setting)
{
	switch (entry_tag(entry)) {
	case DW_TAG_subprogram:
		walk_function(walk, entry, setting);
		break;
	case DW_TAG_inlined_subroutine:
		walk_call(walk, entry, setting);
		break;
	case DW_TAG_label:
		if (setting.nesting == 1)
			add_label(walk, entry);
		break;
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		walk_children(walk, entry, setting);
		break;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		setting.scope = NO_SCOPE;
		if (!walk->unit->is_c)
			walk_container(walk, entry, setting);
		break;
	default:
		break;
	}
}

/* Entries come in rising order, unless a damaged link leads back. */
static void
walk_children(struct walk *walk, struct dwarf_entry parent,
    struct setting setting)
{
	struct dwarf_entry entry, next;

	if (++setting.nesting > NESTING_MAX)
		return;
	for (entry = entry_child(parent); entry.die != NULL; entry = next) {
		uint64_t offset = entry_offset(entry);

		walk->info->faults += offset <= walk->last;
		walk->last = offset;
		if (goes_on(walk))
			visit(walk, entry, setting);
		next = goes_on(walk) ? entry_sibling(entry) :
				       (struct dwarf_entry){ .die = NULL };
		entry_release(entry);
	}
}

/* What came before any damage may be wrong too, so all of it goes. */
void
unit_read_scopes(struct unit *unit)
{
	struct walk walk = { .info = unit->file->info,
		.unit = unit,
		.faults = unit->file->info->faults,
		.last = unit->offset };
	struct dwarf_entry root;

	if (unit->has_scopes)
		return;
	unit->has_scopes = true;
	root = entry_at((struct entry_place){ .unit = unit,
	    .offset = unit->offset });
	if (root.die == NULL)
		return;
	walk_children(&walk, root, (struct setting){ .scope = NO_SCOPE });
	entry_release(root);
	add_label_spans(&walk);
	if (!goes_on(&walk)) {
		spans_release(&unit->scopes_by_vaddr);
		spans_release(&unit->containers);
	}
	spans_finish(&unit->scopes_by_vaddr);
	spans_finish(&unit->containers);
}
