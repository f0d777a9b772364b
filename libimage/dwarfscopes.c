/* Walks a unit's tree for its functions, inlined calls and namespaces. */
#include "dwarfdata.h"

/* Far above any compiler's output; it bounds the recursion. */
#define NESTING_MAX 512

struct walk {
	struct debuginfo *info;
	struct unit *unit;
	size_t faults; /* before it began */
	uint64_t last; /* the offset of the latest entry */
	uint64_t last_function;
};

/* What an entry lies in. */
struct setting {
	uint32_t scope;
	unsigned nesting;
};

static void walk_children(struct walk *, Dwarf_Die, struct setting);

static bool
goes_on(const struct walk *walk)
{
	return (walk->info->faults == walk->faults &&
	    !walk->info->lacks_memory);
}

/* Returns its number, or NO_SCOPE if the entry has no code. */
static uint32_t
add_scope(struct walk *walk, Dwarf_Die entry, uint32_t caller)
{
	struct unit *unit = walk->unit;
	struct spans *spans = &unit->scopes_by_vaddr;
	size_t first = spans->count;
	struct scope *all;

	if (entry_add_ranges(walk->info, unit, entry, spans,
		unit->scope_count) == 0 ||
	    (all = dwarf_got(walk->info,
		 array_room(unit->scopes, unit->scope_count, sizeof(*all)))) ==
		NULL)
		return (NO_SCOPE);
	unit->scopes = all;
	all[unit->scope_count] = (struct scope){ walk->last,
		spans->all[first].start, caller,
		caller == NO_SCOPE ? 0 : all[caller].depth + 1 };
	return (unit->scope_count++);
}

static void
walk_container(struct walk *walk, Dwarf_Die entry, struct setting setting)
{
	uint64_t offset = walk->last;

	walk_children(walk, entry, setting);
	if (walk->last_function > offset &&
	    !spans_add(&walk->unit->containers, offset + 1, walk->last + 1, 0))
		walk->info->lacks_memory = true;
}

/* In C++ a function with no code of its own may hold a lambda that has some. */
static void
walk_function(struct walk *walk, Dwarf_Die entry, struct setting setting)
{
	walk->last_function = walk->last;
	if (entry_form(walk->info, entry, DW_AT_declaration) != 0)
		return;
	setting.scope = add_scope(walk, entry, NO_SCOPE);
	if (!walk->unit->is_c)
		walk_container(walk, entry, setting);
	else if (setting.scope != NO_SCOPE)
		walk_children(walk, entry, setting);
}

static void
walk_call(struct walk *walk, Dwarf_Die entry, struct setting setting)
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
visit(struct walk *walk, Dwarf_Die entry, struct setting setting)
{
	switch (entry_tag(walk->info, entry)) {
	case DW_TAG_subprogram:
		walk_function(walk, entry, setting);
		break;
	case DW_TAG_inlined_subroutine:
		walk_call(walk, entry, setting);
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
walk_children(struct walk *walk, Dwarf_Die parent, struct setting setting)
{
	struct debuginfo *info = walk->info;
	Dwarf_Die entry = NULL, next = NULL;
	bool more = ++setting.nesting <= NESTING_MAX &&
	    dwarf_gave(info, dwarf_child(parent, &entry, &info->error));

	for (; more; entry = next) {
		uint64_t offset = entry_offset(info, entry);

		info->faults += offset <= walk->last;
		walk->last = offset;
		if (goes_on(walk))
			visit(walk, entry, setting);
		more = goes_on(walk) &&
		    dwarf_gave(info,
			dwarf_siblingof_b(info->dbg, entry, true, &next,
			    &info->error));
		dwarf_dealloc_die(entry);
	}
}

/* What came before any damage may be wrong too, so all of it goes. */
void
unit_read_scopes(struct debuginfo *info, struct unit *unit)
{
	struct walk walk = { info, unit, info->faults, unit->offset };
	Dwarf_Die root;

	if (unit->has_scopes)
		return;
	unit->has_scopes = true;
	if ((root = entry_at(info, unit->offset)) == NULL)
		return;
	walk_children(&walk, root, (struct setting){ NO_SCOPE });
	dwarf_dealloc_die(root);
	if (!goes_on(&walk)) {
		spans_release(&unit->scopes_by_vaddr);
		spans_release(&unit->containers);
	}
	spans_finish(&unit->scopes_by_vaddr);
	spans_finish(&unit->containers);
}
