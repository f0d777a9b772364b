/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Walks a unit's tree for its functions, inlined calls and namespaces. The
 * ranges of the calls are read only in the functions that are hit.
 */
#include "libpmclog/support/array.h"

#include "entrywalk.h"

/* Far above any compiler's output; it bounds the recursion. */
#define NESTING_MAX 512

struct walk {
	struct debuginfo *info;
	struct unit *unit;
	struct entry_walk entries;
	size_t faults;		/* of the unit, before it began */
	uint64_t last_function; /* the offset of its entry */
	struct spans labels;	/* the first byte of each; an item is ~scope */
};

/* An entry that has been stepped over, and what it lies in. */
struct visit {
	const struct abbreviation *abbreviation;
	uint64_t offset;
	uint32_t scope;
	unsigned nesting;
};

static void walk_children(struct walk *, struct visit);

static bool
goes_on(const struct walk *walk)
{
	return (walk->unit->faults == walk->faults &&
	    !walk->info->out_of_memory);
}

/* Returns its number, or NO_SCOPE if out of memory. */
static uint32_t
add_scope(struct unit *unit, struct scope scope)
{
	uint32_t number = scope.function = unit->scope_count;

	if (scope.caller != NO_SCOPE) {
		scope.depth = unit->scopes[scope.caller].depth + 1;
		scope.function = unit->scopes[scope.caller].function;
	}
	if (!ARRAY_ADD(unit->scopes, unit->scope_count, &scope)) {
		unit->file->info->out_of_memory = true;
		return (NO_SCOPE);
	}
	unit->scopes[scope.function].last_call = number;
	return (number);
}

/* Adds the ranges of the entry at `offset`, and returns how many. */
static size_t
add_ranges(struct unit *unit, uint64_t offset, struct spans *spans,
    uint32_t item)
{
	struct dwarf_entry entry = entry_at((struct entry_place){ .unit = unit,
	    .offset = offset });
	size_t count = entry.die == NULL ? 0 :
					   entry_add_ranges(entry, spans, item);

	entry_release(entry);
	return (count);
}

/* Returns its number, or NO_SCOPE if the entry has no code. */
static uint32_t
add_function(struct unit *unit, struct visit visit)
{
	size_t first = unit->functions.count;

	if (!visit.abbreviation->has_addresses ||
	    add_ranges(unit, visit.offset, &unit->functions,
		unit->scope_count) == 0)
		return (NO_SCOPE);
	return (add_scope(unit,
	    (struct scope){ .offset = visit.offset,
		.start = unit->functions.all[first].start,
		.caller = NO_SCOPE,
		.has_code = true }));
}

/* clang's assembler describes a function only as a label, with no size. */
static void
add_label(struct walk *walk, uint64_t offset)
{
	struct scope label = { .offset = offset,
		.caller = NO_SCOPE,
		.has_code = true };
	struct dwarf_entry entry = entry_at((struct entry_place){
	    .unit = walk->unit,
	    .offset = offset });
	bool has_start = entry.die != NULL &&
	    entry_address(entry, DW_AT_low_pc, &label.start);
	uint32_t scope;

	entry_release(entry);
	label.start -= walk->info->bias;
	if (has_start && (scope = add_scope(walk->unit, label)) != NO_SCOPE &&
	    !spans_add(&walk->labels, label.start, label.start + 1, ~scope))
		walk->info->out_of_memory = true;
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
		    !spans_add(&walk->unit->functions, label->start,
			end_of_label(walk, label->start), ~label->item))
			walk->info->out_of_memory = true;
	}
	spans_release(labels);
}

static void
skip_children(struct walk *walk, struct visit visit)
{
	if (visit.abbreviation->has_children)
		entry_walk_skip_children(&walk->entries);
}

/* In C no name is qualified. */
static void
walk_container(struct walk *walk, struct visit visit)
{
	if (walk->unit->is_c && visit.scope == NO_SCOPE) {
		skip_children(walk, visit);
		return;
	}
	walk_children(walk, visit);
	if (!walk->unit->is_c && walk->last_function > visit.offset &&
	    !spans_add(&walk->unit->containers, visit.offset + 1,
		entry_walk_offset(&walk->entries), 0))
		walk->info->out_of_memory = true;
}

/* In C++ a function with no code of its own may hold a lambda that has some. */
static void
walk_function(struct walk *walk, struct visit visit)
{
	walk->last_function = visit.offset;
	if (visit.abbreviation->is_declaration) {
		skip_children(walk, visit);
		return;
	}
	visit.scope = add_function(walk->unit, visit);
	walk_container(walk, visit);
}

static void
walk_call(struct walk *walk, struct visit visit)
{
	if (visit.scope == NO_SCOPE || !visit.abbreviation->has_addresses) {
		skip_children(walk, visit);
		return;
	}
	visit.scope = add_scope(walk->unit,
	    (struct scope){ .offset = visit.offset, .caller = visit.scope });
	walk_children(walk, visit);
}

static void
walk_entry(struct walk *walk, struct visit visit)
{
	switch (visit.abbreviation->tag) {
	case DW_TAG_subprogram:
		walk_function(walk, visit);
		break;
	case DW_TAG_inlined_subroutine:
		walk_call(walk, visit);
		break;
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
		walk_children(walk, visit);
		break;
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		visit.scope = NO_SCOPE;
		walk_container(walk, visit);
		break;
	default:
		if (visit.abbreviation->tag == DW_TAG_label &&
		    visit.nesting == 1)
			add_label(walk, visit.offset);
		skip_children(walk, visit);
	}
}

static void
walk_children(struct walk *walk, struct visit visit)
{
	if (!visit.abbreviation->has_children ||
	    ++visit.nesting > NESTING_MAX) {
		skip_children(walk, visit);
		return;
	}
	while (goes_on(walk)) {
		visit.offset = entry_walk_offset(&walk->entries);
		if ((visit.abbreviation = entry_walk_next(&walk->entries)) ==
		    NULL)
			return;
		walk_entry(walk, visit);
	}
}

/* What came before any damage may be wrong too, so all of it goes. */
void
unit_read_scopes(struct unit *unit)
{
	struct walk walk = { .info = unit->file->info,
		.unit = unit,
		.faults = unit->faults };
	struct visit root = { .offset = unit->offset, .scope = NO_SCOPE };

	if (unit->has_scopes || !unit_open(unit))
		return;
	unit->has_scopes = true;
	if (!entry_walk_start(&walk.entries, unit))
		walk.info->out_of_memory = true;
	else if ((root.abbreviation = entry_walk_next(&walk.entries)) != NULL)
		walk_children(&walk, root);
	unit_check(unit, walk.entries.bytes.overrun);
	entry_walk_release(&walk.entries);
	add_label_spans(&walk);
	if (!goes_on(&walk)) {
		spans_release(&unit->functions);
		spans_release(&unit->containers);
	}
	spans_finish(&unit->functions);
	spans_finish(&unit->containers);
}

/* A function may hold other functions, whose calls lie among its own. */
const struct spans *
unit_calls_in(struct unit *unit, uint32_t function)
{
	struct scope *all = unit->scopes;
	struct spans *calls = all[function].calls;
	size_t faults = unit->faults;

	if (calls != NULL ||
	    (calls = dwarf_got(unit->file->info,
		 pool_keep(&unit->pool, calloc(1, sizeof(*calls))))) == NULL)
		return (calls);
	for (uint32_t i = function + 1; i <= all[function].last_call; i++)
		if (all[i].function == function && all[all[i].caller].has_code)
			all[i].has_code = add_ranges(unit, all[i].offset, calls,
					      i) > 0;
	if (unit->faults != faults)
		spans_release(calls);
	spans_finish(calls);
	return (all[function].calls = calls);
}
