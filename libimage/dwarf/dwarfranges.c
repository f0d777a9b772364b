/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads the addresses of an entry: one range, or a list of DWARF 4 or 5. */
#include "dwarfdata.h"

struct adder {
	struct debuginfo *info;
	const struct unit *unit;
	struct spans *spans;
	uint32_t item;
	size_t first; /* of its spans */
};

/*
 * Linkers leave the ranges of discarded code at 0 or at -1. Ranges that touch
 * are joined, so that each inner one lies within one.
 */
static void
add(struct adder *adder, uint64_t start, uint64_t end)
{
	struct debuginfo *info = adder->info;
	struct spans *spans = adder->spans;

	start -= info->bias;
	end -= info->bias;
	if (end <= start || spans_find(&info->code, start) == NULL ||
	    spans_find(&info->code, end - 1) == NULL)
		return;
	if (spans->count > adder->first &&
	    spans->all[spans->count - 1].end == start)
		spans->all[spans->count - 1].end = end;
	else if (!spans_add(spans, start, end, adder->item))
		info->out_of_memory = true;
}

static void
add_one(struct adder *adder, Dwarf_Die entry, uint64_t low)
{
	struct debuginfo *info = adder->info;
	enum Dwarf_Form_Class class = DW_FORM_CLASS_UNKNOWN;
	Dwarf_Addr high = 0;
	Dwarf_Half form = 0;

	if (dwarf_gave(info,
		dwarf_highpc_b(entry, &high, &form, &class, &info->error)))
		add(adder, low,
		    class == DW_FORM_CLASS_CONSTANT ? low + high : high);
}

static void
add_old_list(struct adder *adder, Dwarf_Die entry, uint64_t offset)
{
	struct debuginfo *info = adder->info;
	uint64_t base = adder->unit->base;
	Dwarf_Ranges *list = NULL;
	Dwarf_Signed count = 0;
	Dwarf_Unsigned size = 0;

	if (!dwarf_gave(info,
		SHIM_GET_RANGES(info->dbg, offset, entry, &list, &count, &size,
		    &info->error)))
		return;
	for (Dwarf_Signed i = 0; i < count; i++) {
		if (list[i].dwr_type == DW_RANGES_ADDRESS_SELECTION)
			base = list[i].dwr_addr2;
		else if (list[i].dwr_type == DW_RANGES_ENTRY)
			add(adder, base + list[i].dwr_addr1,
			    base + list[i].dwr_addr2);
	}
	dwarf_dealloc_ranges(info->dbg, list, count);
}

/* Marks the list if the table has no such item. */
static uint64_t
item_of(struct cursor table, uint64_t offset, uint64_t index, unsigned size,
    struct cursor *list)
{
	uint64_t item;

	cursor_part(&table, offset);
	cursor_part(&table, index < UINT32_MAX ? index * size : UINT64_MAX);
	item = cursor_get_sized(&table, size);
	list->overrun |= table.overrun;
	return (item);
}

static uint64_t
get_address(const struct adder *adder, struct cursor *list, bool is_index)
{
	const struct unit *unit = adder->unit;

	if (!is_index)
		return (cursor_get_sized(list, unit->address_size));
	return (item_of(adder->info->addresses, unit->addresses_offset,
	    cursor_get_leb(list, false), unit->address_size, list));
}

/* Marks the list at an item of unknown kind. */
static void
add_item(struct adder *adder, struct cursor *list, uint8_t kind, uint64_t *base)
{
	bool is_index = kind < DW_RLE_offset_pair;
	uint64_t start = kind == DW_RLE_offset_pair ?
	    *base + cursor_get_leb(list, false) :
	    get_address(adder, list, is_index);

	if (kind == DW_RLE_base_addressx || kind == DW_RLE_base_address)
		*base = start;
	else if (kind == DW_RLE_startx_endx || kind == DW_RLE_start_end)
		add(adder, start, get_address(adder, list, is_index));
	else if (kind == DW_RLE_startx_length || kind == DW_RLE_start_length)
		add(adder, start, start + cursor_get_leb(list, false));
	else if (kind == DW_RLE_offset_pair)
		add(adder, start, *base + cursor_get_leb(list, false));
	else
		list->overrun = true;
}

/*
 * The libdwarf of 2021 crashes on these if they are damaged, so it gets none.
 */
static void
add_list(struct adder *adder, uint64_t place, bool is_index)
{
	const struct unit *unit = adder->unit;
	struct cursor list = adder->info->range_lists;
	uint64_t base = unit->base;
	uint8_t kind;

	if (is_index)
		place = unit->lists_offset +
		    item_of(list, unit->lists_offset, place, unit->offset_size,
			&list);
	cursor_part(&list, place);
	while (!list.overrun &&
	    (kind = cursor_get8(&list)) != DW_RLE_end_of_list)
		add_item(adder, &list, kind, &base);
	adder->info->faults += list.overrun;
}

size_t
entry_add_ranges(struct debuginfo *info, const struct unit *unit,
    Dwarf_Die entry, struct spans *spans, uint32_t item)
{
	struct adder adder = { .info = info,
		.unit = unit,
		.spans = spans,
		.item = item,
		.first = spans->count };
	Dwarf_Addr low = 0;
	uint64_t place;

	if (!entry_number(info, entry, DW_AT_ranges, &place)) {
		if (dwarf_gave(info, dwarf_lowpc(entry, &low, &info->error)))
			add_one(&adder, entry, low);
	} else if (unit->version < 5) {
		add_old_list(&adder, entry, place);
	} else {
		add_list(&adder, place,
		    entry_form(info, entry, DW_AT_ranges) == DW_FORM_rnglistx);
	}
	return (spans->count - adder.first);
}
