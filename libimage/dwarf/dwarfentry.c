/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads single attributes of an entry. Those that point into another file or
 * through an index are followed here, since libdwarf sees one unit at a time.
 */
#include "dwarfdata.h"

/* An attribute that libdwarf has read. */
struct attribute {
	struct unit *unit;
	Dwarf_Attribute value; /* NULL if the entry has none */
	Dwarf_Half form;
};

static Dwarf_Error *
error_of(const struct unit *unit)
{
	return (&unit->reader->error);
}

/* Whether a call that was given error_of(unit) has a result. */
static bool
dwarf_gave(struct unit *unit, int result)
{
	struct unit_reader *reader = unit->reader;

	unit_check(unit, result == DW_DLV_ERROR);
	if (result == DW_DLV_ERROR && reader->error != NULL) {
		dwarf_dealloc(reader->dbg, reader->error, DW_DLA_ERROR);
		reader->error = NULL;
	}
	return (result == DW_DLV_OK);
}

void *
dwarf_got(struct debuginfo *info, void *memory)
{
	if (memory == NULL)
		info->out_of_memory = true;
	return (memory);
}

uint64_t
dwarf_table_item(struct cursor section, uint64_t offset, uint64_t index,
    unsigned size, bool *overrun)
{
	uint64_t item;

	cursor_part(&section, offset);
	cursor_part(&section, index < UINT32_MAX ? index * size : UINT64_MAX);
	item = cursor_get_sized(&section, size);
	*overrun |= section.overrun;
	return (item);
}

uint64_t
unit_address(const struct unit *unit, uint64_t index, bool *overrun)
{
	return (dwarf_table_item(unit->file->info->own->sections[SECTION_ADDR],
	    unit->addresses_offset, index, unit->address_size, overrun));
}

struct dwarf_entry
entry_at(struct entry_place place)
{
	struct dwarf_entry entry = { .unit = place.unit };
	struct unit *unit = place.unit;
	Dwarf_Die die = NULL;

	if (unit->reader != NULL && unit->reader->dbg != NULL &&
	    dwarf_gave(unit,
		dwarf_offdie_b(unit->reader->dbg, place.offset - unit->start,
		    true, &die, error_of(unit))))
		entry.die = die;
	return (entry);
}

void
entry_release(struct dwarf_entry entry)
{
	if (entry.die != NULL)
		dwarf_dealloc(entry.unit->reader->dbg, entry.die, DW_DLA_DIE);
}

unsigned
entry_tag(struct dwarf_entry entry)
{
	Dwarf_Half tag = 0;

	dwarf_gave(entry.unit,
	    dwarf_tag(entry.die, &tag, error_of(entry.unit)));
	return (tag);
}

static struct attribute
attribute_of(struct dwarf_entry entry, unsigned name)
{
	struct attribute attribute = { .unit = entry.unit };
	Dwarf_Error *error = error_of(entry.unit);

	if (dwarf_gave(entry.unit,
		dwarf_attr(entry.die, name, &attribute.value, error)))
		dwarf_gave(entry.unit,
		    dwarf_whatform(attribute.value, &attribute.form, error));
	else
		attribute.value = NULL;
	return (attribute);
}

/* Releases `attribute`, and returns whether reading it gave a result. */
static bool
finish(struct attribute attribute, int result)
{
	if (attribute.value != NULL)
		dwarf_dealloc(attribute.unit->reader->dbg, attribute.value,
		    DW_DLA_ATTR);
	return (dwarf_gave(attribute.unit, result));
}

unsigned
entry_form(struct dwarf_entry entry, unsigned name)
{
	struct attribute attribute = attribute_of(entry, name);

	finish(attribute, DW_DLV_OK);
	return (attribute.form);
}

bool
entry_number(struct dwarf_entry entry, unsigned name, uint64_t *number)
{
	struct attribute attribute = attribute_of(entry, name);
	Dwarf_Error *error = error_of(attribute.unit);
	Dwarf_Unsigned value = 0;
	Dwarf_Signed signed_value = 0;
	int result;

	if (attribute.value == NULL)
		return (false);
	if (attribute.form == DW_FORM_sec_offset)
		result = dwarf_global_formref(attribute.value, &value, error);
	else if (attribute.form == DW_FORM_sdata ||
	    attribute.form == DW_FORM_implicit_const)
		result = dwarf_formsdata(attribute.value, &signed_value, error);
	else
		result = dwarf_formudata(attribute.value, &value, error);
	*number = value + signed_value;
	return (finish(attribute, result));
}

static bool
is_address_index(unsigned form)
{
	return (form == DW_FORM_addrx || form == DW_FORM_GNU_addr_index ||
	    (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4));
}

bool
entry_address(struct dwarf_entry entry, unsigned name, uint64_t *address)
{
	struct attribute attribute = attribute_of(entry, name);
	Dwarf_Error *error = error_of(attribute.unit);
	int result = DW_DLV_NO_ENTRY;
	Dwarf_Unsigned value = 0;
	bool overrun = false;

	if (attribute.form == DW_FORM_addr)
		result = dwarf_formaddr(attribute.value, &value, error);
	else if (is_address_index(attribute.form) &&
	    (result = dwarf_get_debug_addr_index(attribute.value, &value,
		 error)) == DW_DLV_OK)
		value = unit_address(entry.unit, value, &overrun);
	*address = value;
	return (finish(attribute, overrun ? DW_DLV_ERROR : result));
}

/* The file that a form's offset counts in; NULL if that was not found. */
static struct dwarf_file *
file_of(struct attribute attribute)
{
	struct dwarf_file *shared = attribute.unit->file->info->shared;

	switch (attribute.form) {
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_strp_sup:
		return (shared);
	default:
		return (attribute.unit->file);
	}
}

bool
entry_link(struct dwarf_entry entry, unsigned name, struct entry_place *target)
{
	struct attribute attribute = attribute_of(entry, name);
	struct dwarf_file *file = file_of(attribute);
	int result = DW_DLV_NO_ENTRY;
	const struct span *span;
	Dwarf_Off offset = 0;

	if (attribute.value != NULL && file != NULL &&
	    attribute.form != DW_FORM_ref_sig8)
		result = dwarf_global_formref(attribute.value, &offset,
		    error_of(attribute.unit));
	if (attribute.form >= DW_FORM_ref1 &&
	    attribute.form <= DW_FORM_ref_udata)
		offset += entry.unit->start;
	if (!finish(attribute, result) || file == NULL ||
	    (span = spans_find(&file->units_by_offset, offset)) == NULL)
		return (false);
	*target = (struct entry_place){ .unit = &file->units[span->item],
		.offset = offset };
	return (true);
}

static bool
is_string_index(unsigned form)
{
	return (form == DW_FORM_strx || form == DW_FORM_GNU_str_index ||
	    (form >= DW_FORM_strx1 && form <= DW_FORM_strx4));
}

/* The offset of a string in .debug_str. In DWARF 5 its table has a header. */
static int
find_string(const struct unit *unit, struct attribute attribute,
    Dwarf_Off *offset)
{
	Dwarf_Error *error = error_of(attribute.unit);
	Dwarf_Unsigned index = 0;
	bool overrun = false;
	int result;

	if (!is_string_index(attribute.form))
		return (dwarf_global_formref(attribute.value, offset, error));
	result = dwarf_get_debug_str_index(attribute.value, &index, error);
	*offset = dwarf_table_item(unit->file->sections[SECTION_STR_OFFSETS],
	    unit->version < 5 ? 0 : 2 * unit->offset_size, index,
	    unit->offset_size, &overrun);
	return (overrun ? DW_DLV_ERROR : result);
}

/* The string lies in a section, so it lasts. */
const char *
entry_string(struct dwarf_entry entry, unsigned name)
{
	struct attribute attribute = attribute_of(entry, name);
	struct dwarf_file *file = file_of(attribute);
	char *string = NULL;
	Dwarf_Off offset = 0;
	int result;

	if (attribute.value == NULL || file == NULL) {
		result = DW_DLV_NO_ENTRY;
	} else if (file == entry.unit->file &&
	    !(file->is_split && is_string_index(attribute.form))) {
		result = dwarf_formstring(attribute.value, &string,
		    error_of(entry.unit));
	} else if ((result = find_string(entry.unit, attribute, &offset)) ==
	    DW_DLV_OK) {
		if (offset < file->sections[SECTION_STR].left)
			string = (char *)file->sections[SECTION_STR].at +
			    offset;
		else
			result = DW_DLV_ERROR;
	}
	return (finish(attribute, result) && string != NULL &&
		    string[0] != '\0' ?
		string :
		NULL);
}
