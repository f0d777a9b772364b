/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Names a scope. Its entry links to the function's abstract one, and that
 * perhaps to a declaration; each attribute is taken from the first that has it.
 */
#include <stdio.h>

#include "libimage/symtab/demangle.h"
#include "libpmclog/support/path.h"

#include "dwarfdata.h"

#define LINKS_MAX 8
#define QUALIFIERS_MAX 32
#define QUALIFIED_MAX 65536 /* characters */

/* Bounds the search for the other lambdas of a function. */
#define SIBLINGS_MAX 1024

struct die_origin {
	const char *linkage_name, *name;
	/* Of the last entry, which lies in its namespace. */
	struct entry_place place;
	bool is_function, is_label, is_namespace, is_artificial;
	struct pmcimage_position declaration;
};

/* A file's number counts in the unit of the entry that has it. */
static void
take_position(struct dwarf_entry entry, unsigned file_attribute,
    unsigned line_attribute, struct pmcimage_position *position)
{
	uint64_t number;

	if (position->file == NULL &&
	    entry_number(entry, file_attribute, &number))
		position->file = unit_file(entry.unit, number);
	if (position->line == 0 && entry_number(entry, line_attribute, &number))
		position->line = number;
}

static void
take_attributes(struct dwarf_entry entry, struct die_origin *origin)
{
	unsigned tag = entry_tag(entry);

	origin->is_function = tag == DW_TAG_subprogram || tag == DW_TAG_label;
	origin->is_label = tag == DW_TAG_label;
	origin->is_artificial |= entry_form(entry, DW_AT_artificial) != 0;
	origin->is_namespace = tag == DW_TAG_namespace;
	if (origin->linkage_name == NULL)
		origin->linkage_name = entry_string(entry, DW_AT_linkage_name);
	if (origin->linkage_name == NULL)
		origin->linkage_name = entry_string(entry,
		    DW_AT_MIPS_linkage_name);
	if (origin->name == NULL)
		origin->name = entry_string(entry, DW_AT_name);
	take_position(entry, DW_AT_decl_file, DW_AT_decl_line,
	    &origin->declaration);
}

static void
move_to(struct unit *from, struct unit *to)
{
	if (from != to) {
		unit_leave(from);
		unit_enter(to);
	}
}

/* It moves from the unit of `place` to that of the result. */
static struct die_origin
origin_of(struct entry_place place)
{
	struct die_origin origin = { .place = place };
	struct dwarf_entry entry;
	bool links = true;

	for (int i = 0;
	     links && i < LINKS_MAX && (entry = entry_at(place)).die != NULL;
	     i++) {
		origin.place = place;
		take_attributes(entry, &origin);
		links = entry_link(entry, DW_AT_abstract_origin, &place) ||
		    entry_link(entry, DW_AT_specification, &place);
		entry_release(entry);
		move_to(origin.place.unit, place.unit);
	}
	move_to(place.unit, origin.place.unit);
	return (origin);
}

/* The namespace, type or function that an entry was declared in, or NULL. */
static const struct span *
container_of(struct entry_place place)
{
	if (place.unit->is_c)
		return (NULL);
	unit_read_scopes(place.unit);
	return (spans_find(&place.unit->containers, place.offset));
}

static struct entry_place
place_of(struct unit *unit, const struct span *container)
{
	return ((struct entry_place){ .unit = unit,
	    .offset = container->start - 1 });
}

/* Line and column, as one number; or 0 unless it is a type with no name. */
static uint64_t
source_order(struct entry_place place)
{
	struct dwarf_entry entry = entry_at(place);
	uint64_t line = 0, column = 0;

	if (entry.die != NULL && entry_form(entry, DW_AT_name) == 0 &&
	    (entry_tag(entry) == DW_TAG_structure_type ||
		entry_tag(entry) == DW_TAG_class_type)) {
		entry_number(entry, DW_AT_decl_line, &line);
		entry_number(entry, DW_AT_decl_column, &column);
		column++;
	}
	entry_release(entry);
	return (line << 32 | (uint32_t)column);
}

/*
 * Counts the lambdas of a function in the order of its source, so that an edit
 * elsewhere renames none.
 */
static unsigned
lambda_number(struct entry_place lambda)
{
	const struct span *outer = container_of(lambda);
	const struct spans *all = &lambda.unit->containers;
	uint64_t order = source_order(lambda);
	unsigned number = 1;
	size_t at;

	BISECT(at, 0, all->count,
	    outer != NULL && all->all[at].start <= outer->start);
	for (int i = 0; i < SIBLINGS_MAX && at < all->count &&
	     (outer == NULL || all->all[at].start < outer->end);
	     i++) {
		struct entry_place other = place_of(lambda.unit, &all->all[at]);
		uint64_t other_order = source_order(other),
			 end = all->all[at].end;

		number += other_order != 0 &&
		    (other_order < order ||
			(other_order == order && other.offset < lambda.offset));
		while (at < all->count && all->all[at].start <= end)
			at++;
	}
	return (number);
}

/* gcc gives a class the linkage name "<anon>", or a type's mangled name. */
static bool
has_mangled_name(const struct die_origin *origin)
{
	return (origin->is_function && origin->linkage_name != NULL);
}

/* Writes "> >" as ">>", as the demangler does. */
static char *
respell(const char *name)
{
	char *copy = strdup(name), *to = copy;

	for (const char *at = name; copy != NULL && *at != '\0'; at++)
		if (at == name || at[-1] != '>' || at[0] != ' ' || at[1] != '>')
			*to++ = *at;
	if (copy != NULL)
		*to = '\0';
	return (copy);
}

static char *
own_name(const struct die_origin *origin, const char *inner)
{
	char *name;

	if (has_mangled_name(origin))
		return (function_name_of(origin->linkage_name));
	if (origin->name != NULL)
		return (respell(origin->name));
	if (origin->is_namespace)
		return (strdup("(anonymous namespace)"));
	if (strncmp(inner, "operator()", strlen("operator()")) != 0)
		return (strdup("{unnamed type}"));
	return (asprintf(&name, "{lambda#%u}", lambda_number(origin->place)) <
		    0 ?
		NULL :
		name);
}

/* gcc writes no linkage name for what no other file can call. */
static char *
qualified_name(struct die_origin origin)
{
	char *name = own_name(&origin, ""), *outer, *both;
	struct unit *unit = origin.place.unit;
	const struct span *container;

	for (int i = 0; name != NULL && i < QUALIFIERS_MAX &&
	     strlen(name) < QUALIFIED_MAX && !has_mangled_name(&origin) &&
	     (container = container_of(origin.place)) != NULL;
	     i++) {
		origin = origin_of(place_of(origin.place.unit, container));
		outer = own_name(&origin, name);
		if (outer == NULL || asprintf(&both, "%s::%s", outer, name) < 0)
			both = NULL;
		free(outer);
		free(name);
		name = both;
	}
	move_to(origin.place.unit, unit);
	return (name);
}

static void *
keep(struct unit *unit, void *memory)
{
	return (dwarf_got(unit->file->info, pool_keep(&unit->pool, memory)));
}

static struct description
describe(struct entry_place place)
{
	struct die_origin origin = origin_of(place);
	struct description description = { 0 };

	if (origin.is_function &&
	    (origin.linkage_name != NULL || origin.name != NULL)) {
		description.symbol = origin.linkage_name != NULL ?
		    origin.linkage_name :
		    origin.name;
		description.name = keep(origin.place.unit,
		    qualified_name(origin));
		if (!origin.is_label && !origin.is_artificial)
			description.written_name = origin.name;
	}
	move_to(origin.place.unit, place.unit);
	/* Units reach one header by different paths. */
	if (origin.declaration.file != NULL)
		description.declaration = (struct pmcimage_position){
			.file = keep(place.unit,
			    path_clean(origin.declaration.file)),
			.line = origin.declaration.line
		};
	return (description);
}

const struct description *
scope_describe(struct unit *unit, struct scope *scope)
{
	struct entry_place place = { .unit = unit, .offset = scope->offset };
	struct description *description = scope->description;
	struct dwarf_entry entry;

	if (description == NULL &&
	    (description = keep(unit, malloc(sizeof(*description)))) != NULL) {
		*description = describe(place);
		if (scope->caller != NO_SCOPE &&
		    (entry = entry_at(place)).die != NULL) {
			take_position(entry, DW_AT_call_file, DW_AT_call_line,
			    &description->call);
			entry_release(entry);
		}
		scope->description = description;
	}
	return (unit->file->info->out_of_memory ? NULL : description);
}
