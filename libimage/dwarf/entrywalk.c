/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Turns each abbreviation into steps, by the forms in section 7.5 of DWARF 5.
 */
#include "entrywalk.h"

/* How to find the size of a value. Below these, a size stands for itself. */
enum value_size {
	SIZE_OF_ADDRESS = 17,
	SIZE_OF_OFFSET,
	SIZE_OF_LEB,
	SIZE_OF_STRING,
	SIZE_IN_LEB, /* a block, after its size */
	SIZE_IN_1_BYTE,
	SIZE_IN_2_BYTES,
	SIZE_IN_4_BYTES,
	SIZE_BY_FORM, /* the form comes first */
	SIZE_UNKNOWN
};

/* Some bytes, and then a value whose size varies; or none, in the last step. */
struct skip_step {
	uint32_t bytes, value;
};

static unsigned
size_of_form(const struct unit *unit, uint64_t form)
{
	static const uint8_t sizes[] = { [0] = SIZE_UNKNOWN,
		[DW_FORM_addr] = SIZE_OF_ADDRESS,
		[2] = SIZE_UNKNOWN,
		[DW_FORM_block2] = SIZE_IN_2_BYTES,
		[DW_FORM_block4] = SIZE_IN_4_BYTES,
		[DW_FORM_data2] = 2,
		4,
		8,
		[DW_FORM_string] = SIZE_OF_STRING,
		[DW_FORM_block] = SIZE_IN_LEB,
		[DW_FORM_block1] = SIZE_IN_1_BYTE,
		[DW_FORM_data1] = 1,
		[DW_FORM_flag] = 1,
		[DW_FORM_sdata] = SIZE_OF_LEB,
		[DW_FORM_strp] = SIZE_OF_OFFSET,
		[DW_FORM_udata] = SIZE_OF_LEB,
		[DW_FORM_ref_addr] = SIZE_OF_OFFSET,
		[DW_FORM_ref1] = 1,
		2,
		4,
		8,
		[DW_FORM_ref_udata] = SIZE_OF_LEB,
		[DW_FORM_indirect] = SIZE_BY_FORM,
		[DW_FORM_sec_offset] = SIZE_OF_OFFSET,
		[DW_FORM_exprloc] = SIZE_IN_LEB,
		[DW_FORM_flag_present] = 0,
		[DW_FORM_strx] = SIZE_OF_LEB,
		[DW_FORM_addrx] = SIZE_OF_LEB,
		[DW_FORM_ref_sup4] = 4,
		[DW_FORM_strp_sup] = SIZE_OF_OFFSET,
		[DW_FORM_data16] = 16,
		[DW_FORM_line_strp] = SIZE_OF_OFFSET,
		[DW_FORM_ref_sig8] = 8,
		[DW_FORM_implicit_const] = 0,
		[DW_FORM_loclistx] = SIZE_OF_LEB,
		[DW_FORM_rnglistx] = SIZE_OF_LEB,
		[DW_FORM_ref_sup8] = 8,
		[DW_FORM_strx1] = 1,
		2,
		3,
		4,
		[DW_FORM_addrx1] = 1,
		2,
		3,
		4 };
	unsigned size = form < nitems(sizes) ? sizes[form] : SIZE_UNKNOWN;

	if (form == DW_FORM_GNU_addr_index || form == DW_FORM_GNU_str_index)
		return (SIZE_OF_LEB);
	if (size == SIZE_OF_ADDRESS ||
	    (form == DW_FORM_ref_addr && unit->version == 2))
		return (unit->address_size);
	if (size == SIZE_OF_OFFSET || form == DW_FORM_GNU_ref_alt ||
	    form == DW_FORM_GNU_strp_alt)
		return (unit->offset_size);
	return (size);
}

/* Reads what follows the code at `c`. Returns false if out of memory. */
static bool
add_abbreviation(struct entry_walk *walk, uint64_t code, struct cursor *c)
{
	struct abbreviation new = { .code = code,
		.tag = cursor_get_leb(c, false),
		.first_step = walk->step_count };
	struct skip_step step = { 0 };

	new.has_children = cursor_get8(c) != 0;
	for (;;) {
		uint64_t attribute = cursor_get_leb(c, false);
		uint64_t form = cursor_get_leb(c, false);
		unsigned size = size_of_form(walk->unit, form);

		if ((attribute == 0 && form == 0) || c->overrun)
			break;
		if (form == DW_FORM_implicit_const)
			cursor_get_leb(c, true);
		new.is_declaration |= attribute == DW_AT_declaration;
		new.has_addresses |= attribute == DW_AT_low_pc ||
		    attribute == DW_AT_ranges;
		if (size < SIZE_OF_ADDRESS) {
			step.bytes += size;
			continue;
		}
		step.value = size;
		if (!ARRAY_ADD(walk->steps, walk->step_count, &step))
			return (false);
		step = (struct skip_step){ 0 };
	}
	return (ARRAY_ADD(walk->steps, walk->step_count, &step) &&
	    ARRAY_ADD(walk->abbreviations, walk->abbreviation_count, &new));
}

static int
by_code(const void *left, const void *right)
{
	const struct abbreviation *a = left, *b = right;

	return (COMPARE(a->code, b->code));
}

bool
entry_walk_start(struct entry_walk *walk, const struct unit *unit)
{
	struct cursor c = unit->file->sections[SECTION_ABBREV];
	bool is_dense = true;
	uint64_t code;

	*walk = (struct entry_walk){ .unit = unit,
		.bytes = unit->reader->bytes };
	cursor_part(&walk->bytes, unit->offset - unit->start);
	cursor_part(&c, unit->abbreviations_offset);
	while (!c.overrun && (code = cursor_get_leb(&c, false)) != 0) {
		if (!add_abbreviation(walk, code, &c))
			return (false);
		is_dense &= code == walk->abbreviation_count;
	}
	if (!is_dense)
		qsort(walk->abbreviations, walk->abbreviation_count,
		    sizeof(struct abbreviation), by_code);
	return (true);
}

void
entry_walk_release(struct entry_walk *walk)
{
	free(walk->abbreviations);
	free(walk->steps);
}

/* Compilers number them from 1. */
static inline const struct abbreviation *
abbreviation_of(const struct entry_walk *walk, uint64_t code)
{
	if (code <= walk->abbreviation_count &&
	    walk->abbreviations[code - 1].code == code)
		return (&walk->abbreviations[code - 1]);
	if (walk->abbreviation_count == 0)
		return (NULL);
	return (bsearch(&(struct abbreviation){ .code = code },
	    walk->abbreviations, walk->abbreviation_count,
	    sizeof(struct abbreviation), by_code));
}

static void
skip_value(const struct unit *unit, struct cursor *c, unsigned size)
{
	if (size == SIZE_BY_FORM)
		size = size_of_form(unit, cursor_get_leb(c, false));
	if (size == SIZE_IN_LEB)
		cursor_part(c, cursor_get_leb(c, false));
	else if (size == SIZE_OF_LEB)
		cursor_get_leb(c, false);
	else if (size == SIZE_OF_STRING)
		cursor_get_string(c);
	else if (size >= SIZE_IN_1_BYTE && size <= SIZE_IN_4_BYTES)
		cursor_part(c,
		    cursor_get_sized(c, 1 << (size - SIZE_IN_1_BYTE)));
	else if (size < SIZE_OF_ADDRESS)
		cursor_take(c, size);
	else
		c->overrun = true;
}

/* A unit may end without ending its lists of children. */
const struct abbreviation *
entry_walk_next(struct entry_walk *walk)
{
	struct cursor *c = &walk->bytes;
	const struct abbreviation *abbreviation;
	const struct skip_step *step;
	uint64_t code;

	if (c->left == 0 || c->overrun ||
	    (code = cursor_get_leb(c, false)) == 0)
		return (NULL);
	if ((abbreviation = abbreviation_of(walk, code)) == NULL) {
		c->overrun = true;
		return (NULL);
	}
	for (step = &walk->steps[abbreviation->first_step];; step++) {
		cursor_take(c, step->bytes);
		if (step->value == 0 || c->overrun)
			return (c->overrun ? NULL : abbreviation);
		skip_value(walk->unit, c, step->value);
	}
}

void
entry_walk_skip_children(struct entry_walk *walk)
{
	for (size_t depth = 1; depth > 0;) {
		const struct abbreviation *entry = entry_walk_next(walk);

		depth = entry == NULL ? depth - 1 : depth + entry->has_children;
	}
}
