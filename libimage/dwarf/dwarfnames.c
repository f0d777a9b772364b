/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Names a scope. Its entry links to the function's abstract one, and that
 * perhaps to a declaration; each attribute is taken from the first that has it.
 */
#include <stdio.h>

#include "libpmclog/support/path.h"

#include "dwarfdata.h"

#define LINKS_MAX 8
#define QUALIFIERS_MAX 32
#define QUALIFIED_MAX 65536 /* characters */

struct die_origin {
	const char *linkage_name, *name;
	uint64_t offset; /* of the last entry, which lies in its namespace */
	bool is_function, is_label, is_namespace, is_artificial;
	struct pmcimage_position declaration;
};

static struct unit *
unit_with(const struct debuginfo *info, uint64_t offset)
{
	const struct span *span = spans_find(&info->units_by_offset, offset);

	return (span == NULL ? NULL : &info->units[span->item]);
}

/* A file's number counts in the unit of the entry that has it. */
static void
take_position(struct debuginfo *info, Dwarf_Die entry, unsigned file_attribute,
    unsigned line_attribute, struct pmcimage_position *position)
{
	struct unit *unit = unit_with(info, entry_offset(info, entry));
	uint64_t number;

	if (position->file == NULL && unit != NULL &&
	    entry_number(info, entry, file_attribute, &number))
		position->file = unit_file(info, unit, number);
	if (position->line == 0 &&
	    entry_number(info, entry, line_attribute, &number))
		position->line = number;
}

static void
take_attributes(struct debuginfo *info, Dwarf_Die entry,
    struct die_origin *origin)
{
	unsigned tag = entry_tag(info, entry);

	origin->is_function = tag == DW_TAG_subprogram || tag == DW_TAG_label;
	origin->is_label = tag == DW_TAG_label;
	origin->is_artificial |= entry_form(info, entry, DW_AT_artificial) != 0;
	origin->is_namespace = tag == DW_TAG_namespace;
	if (origin->linkage_name == NULL)
		origin->linkage_name = entry_string(info, entry,
		    DW_AT_linkage_name);
	if (origin->linkage_name == NULL)
		origin->linkage_name = entry_string(info, entry,
		    DW_AT_MIPS_linkage_name);
	if (origin->name == NULL)
		origin->name = entry_string(info, entry, DW_AT_name);
	take_position(info, entry, DW_AT_decl_file, DW_AT_decl_line,
	    &origin->declaration);
}

static struct die_origin
origin_of(struct debuginfo *info, uint64_t offset)
{
	struct die_origin origin = { 0 };
	Dwarf_Die entry;
	bool links = true;

	for (int i = 0;
	     links && i < LINKS_MAX && (entry = entry_at(info, offset)) != NULL;
	     i++) {
		origin.offset = offset;
		take_attributes(info, entry, &origin);
		links = entry_link(info, entry, DW_AT_abstract_origin,
			    &offset) ||
		    entry_link(info, entry, DW_AT_specification, &offset);
		dwarf_dealloc(info->dbg, entry, DW_DLA_DIE);
	}
	return (origin);
}

/* The namespace, type or function that a function was declared in, or 0. */
static uint64_t
container_of(struct debuginfo *info, uint64_t offset)
{
	struct unit *unit = unit_with(info, offset);
	const struct span *span;

	if (unit == NULL || unit->is_c)
		return (0);
	unit_read_scopes(info, unit);
	span = spans_find(&unit->containers, offset);
	return (span == NULL ? 0 : span->start - 1);
}

/* gcc gives a class the linkage name "<anon>", or a type's mangled name. */
static bool
has_mangled_name(const struct die_origin *origin)
{
	return (origin->is_function && origin->linkage_name != NULL);
}

static char *
own_name(const struct die_origin *origin, const char *inner)
{
	if (has_mangled_name(origin))
		return (pmcimage_demangle(origin->linkage_name, false));
	if (origin->name != NULL)
		return (strdup(origin->name));
	if (origin->is_namespace)
		return (strdup("(anonymous namespace)"));
	return (strdup(strncmp(inner, "operator()", strlen("operator()")) == 0 ?
		"{lambda}" :
		"{unnamed type}"));
}

/* gcc writes no linkage name for what no other file can call. */
static char *
qualified_name(struct debuginfo *info, struct die_origin origin)
{
	char *name = own_name(&origin, ""), *outer, *both;
	uint64_t offset;

	for (int i = 0; name != NULL && i < QUALIFIERS_MAX &&
	     strlen(name) < QUALIFIED_MAX && !has_mangled_name(&origin) &&
	     (offset = container_of(info, origin.offset)) != 0;
	     i++) {
		origin = origin_of(info, offset);
		outer = own_name(&origin, name);
		if (outer == NULL || asprintf(&both, "%s::%s", outer, name) < 0)
			both = NULL;
		free(outer);
		free(name);
		name = both;
	}
	return (name);
}

static const char *
keep(struct debuginfo *info, char *string)
{
	return (dwarf_got(info, pool_keep(&info->pool, string)));
}

static void
describe(struct debuginfo *info, const struct scope *scope,
    struct description *description)
{
	struct die_origin origin = origin_of(info, scope->offset);
	Dwarf_Die entry;

	if (origin.is_function &&
	    (origin.linkage_name != NULL || origin.name != NULL)) {
		description->symbol = origin.linkage_name != NULL ?
		    origin.linkage_name :
		    origin.name;
		description->name = keep(info, qualified_name(info, origin));
		if (!origin.is_label && !origin.is_artificial)
			description->written_name = origin.name;
	}
	/* Units reach one header by different paths. */
	if (origin.declaration.file != NULL)
		description->declaration = (struct pmcimage_position){
			.file = keep(info, path_clean(origin.declaration.file)),
			.line = origin.declaration.line
		};
	if (scope->caller == NO_SCOPE ||
	    (entry = entry_at(info, scope->offset)) == NULL)
		return;
	take_position(info, entry, DW_AT_call_file, DW_AT_call_line,
	    &description->call);
	dwarf_dealloc(info->dbg, entry, DW_DLA_DIE);
}

const struct description *
scope_describe(struct debuginfo *info, struct scope *scope)
{
	if (scope->description == NULL &&
	    (scope->description = dwarf_got(info,
		 pool_keep(&info->pool,
		     calloc(1, sizeof(struct description))))) != NULL)
		describe(info, scope, scope->description);
	return (info->out_of_memory ? NULL : scope->description);
}
