/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads single attributes of an entry (a DIE). */
#include "dwarfdata.h"

bool
dwarf_gave(struct debuginfo *info, int result)
{
	if (result == DW_DLV_ERROR) {
		info->faults++;
		if (info->error != NULL)
			dwarf_dealloc(info->dbg, info->error, DW_DLA_ERROR);
		info->error = NULL;
	}
	return (result == DW_DLV_OK);
}

void *
dwarf_got(struct debuginfo *info, void *memory)
{
	info->out_of_memory |= memory == NULL;
	return (memory);
}

Dwarf_Die
entry_at(struct debuginfo *info, uint64_t offset)
{
	Dwarf_Die entry = NULL;

	return (dwarf_gave(info,
		    dwarf_offdie_b(info->dbg, offset, true, &entry,
			&info->error)) ?
		entry :
		NULL);
}

uint64_t
entry_offset(struct debuginfo *info, Dwarf_Die entry)
{
	Dwarf_Off offset = 0;

	dwarf_gave(info, dwarf_dieoffset(entry, &offset, &info->error));
	return (offset);
}

unsigned
entry_tag(struct debuginfo *info, Dwarf_Die entry)
{
	Dwarf_Half tag = 0;

	dwarf_gave(info, dwarf_tag(entry, &tag, &info->error));
	return (tag);
}

static Dwarf_Attribute
attribute_of(struct debuginfo *info, Dwarf_Die entry, unsigned name,
    Dwarf_Half *form)
{
	Dwarf_Attribute attribute = NULL;

	if (!dwarf_gave(info,
		dwarf_attr(entry, name, &attribute, &info->error)))
		return (NULL);
	*form = 0;
	dwarf_gave(info, dwarf_whatform(attribute, form, &info->error));
	return (attribute);
}

unsigned
entry_form(struct debuginfo *info, Dwarf_Die entry, unsigned name)
{
	Dwarf_Half form = 0;
	Dwarf_Attribute attribute = attribute_of(info, entry, name, &form);

	if (attribute != NULL)
		dwarf_dealloc(info->dbg, attribute, DW_DLA_ATTR);
	return (form);
}

bool
entry_number(struct debuginfo *info, Dwarf_Die entry, unsigned name,
    uint64_t *number)
{
	Dwarf_Unsigned value = 0;
	Dwarf_Signed signed_value = 0;
	Dwarf_Half form;
	Dwarf_Attribute attribute = attribute_of(info, entry, name, &form);
	int result;

	if (attribute == NULL)
		return (false);
	if (form == DW_FORM_sec_offset)
		result = dwarf_global_formref(attribute, &value, &info->error);
	else if (form == DW_FORM_sdata || form == DW_FORM_implicit_const)
		result = dwarf_formsdata(attribute, &signed_value,
		    &info->error);
	else
		result = dwarf_formudata(attribute, &value, &info->error);
	dwarf_dealloc(info->dbg, attribute, DW_DLA_ATTR);
	*number = value + signed_value;
	return (dwarf_gave(info, result));
}

/* Such an offset counts in another file, which dwz makes. */
static bool
is_elsewhere(unsigned form)
{
	return (form == DW_FORM_GNU_ref_alt || form == DW_FORM_GNU_strp_alt ||
	    form == DW_FORM_ref_sup4 || form == DW_FORM_ref_sup8 ||
	    form == DW_FORM_strp_sup || form == DW_FORM_ref_sig8);
}

bool
entry_link(struct debuginfo *info, Dwarf_Die entry, unsigned name,
    uint64_t *offset)
{
	Dwarf_Half form;
	Dwarf_Attribute attribute = attribute_of(info, entry, name, &form);
	Dwarf_Off target = 0;
	bool found;

	if (attribute == NULL)
		return (false);
	found = !is_elsewhere(form) &&
	    dwarf_gave(info,
		dwarf_global_formref(attribute, &target, &info->error));
	dwarf_dealloc(info->dbg, attribute, DW_DLA_ATTR);
	*offset = target;
	return (found);
}

/* The string lies in a section, so it lasts. */
const char *
entry_string(struct debuginfo *info, Dwarf_Die entry, unsigned name)
{
	Dwarf_Half form;
	Dwarf_Attribute attribute = attribute_of(info, entry, name, &form);
	char *string = NULL;

	if (attribute == NULL)
		return (NULL);
	if (is_elsewhere(form) ||
	    !dwarf_gave(info,
		dwarf_formstring(attribute, &string, &info->error)))
		string = NULL;
	dwarf_dealloc(info->dbg, attribute, DW_DLA_ATTR);
	return (string == NULL || string[0] == '\0' ? NULL : string);
}
