/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads the addresses of an entry: one range, or a list of DWARF 4 or 5. The
 * libdwarf of 2021 crashes on damaged lists, and a split unit's may be in
 * another file, so they are decoded here.
 */
#include "dwarfdata.h"

struct adder {
	struct debuginfo *info;
	struct unit *unit;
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

/* The end is an address, or else a length. */
static void
add_one(struct adder *adder, struct dwarf_entry entry)
{
	uint64_t start, end;

	if (!entry_address(entry, DW_AT_low_pc, &start))
		return;
	if (entry_address(entry, DW_AT_high_pc, &end))
		add(adder, start, end);
	else if (entry_number(entry, DW_AT_high_pc, &end))
		add(adder, start, start + end);
}

/* Pairs of offsets, up to two zeros. After all ones comes a new base. */
static void
add_old_list(struct adder *adder, uint64_t offset)
{
	const struct unit *unit = adder->unit;
	struct cursor list = adder->info->own->sections[SECTION_RANGES];
	uint64_t base = unit->base, start, end;

	cursor_part(&list,
	    unit->file->is_split ? unit->lists_offset + offset : offset);
	do {
		start = cursor_get_sized(&list, unit->address_size);
		end = cursor_get_sized(&list, unit->address_size);
		if (start ==
		    (unit->address_size == 4 ? UINT32_MAX : UINT64_MAX))
			base = end;
		else if (!list.overrun)
			add(adder, base + start, base + end);
	} while ((start != 0 || end != 0) && !list.overrun);
	unit_check(adder->unit, list.overrun);
}

static uint64_t
get_address(const struct adder *adder, struct cursor *list, bool is_index)
{
	if (!is_index)
		return (cursor_get_sized(list, adder->unit->address_size));
	return (unit_address(adder->unit, cursor_get_leb(list, false),
	    &list->overrun));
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

static void
add_list(struct adder *adder, uint64_t place, bool is_index)
{
	const struct unit *unit = adder->unit;
	struct cursor list = unit->file->sections[SECTION_RNGLISTS];
	uint64_t base = unit->base;
	uint8_t kind;

	if (is_index)
		place = unit->lists_offset +
		    dwarf_table_item(list, unit->lists_offset, place,
			unit->offset_size, &list.overrun);
	cursor_part(&list, place);
	while (!list.overrun &&
	    (kind = cursor_get8(&list)) != DW_RLE_end_of_list)
		add_item(adder, &list, kind, &base);
	unit_check(adder->unit, list.overrun);
}

size_t
entry_add_ranges(struct dwarf_entry entry, struct spans *spans, uint32_t item)
{
	struct adder adder = { .info = entry.unit->file->info,
		.unit = entry.unit,
		.spans = spans,
		.item = item,
		.first = spans->count };
	uint64_t place;

	if (!entry_number(entry, DW_AT_ranges, &place))
		add_one(&adder, entry);
	else if (entry.unit->version < 5)
		add_old_list(&adder, place);
	else
		add_list(&adder, place,
		    entry_form(entry, DW_AT_ranges) == DW_FORM_rnglistx);
	return (spans->count - adder.first);
}

/* Pairs of a start and a length follow the header, aligned to their size. */
static void
add_listed_set(struct adder *adder, struct cursor set, unsigned offset_size)
{
	const struct dwarf_file *own = adder->info->own;
	unsigned version = cursor_get16(&set), pair_size;
	uint64_t start = cursor_get_sized(&set, offset_size);
	size_t at;

	BISECT(at, 0, own->unit_count, own->units[at].start < start);
	if (version != 2 || at == own->unit_count ||
	    own->units[at].start != start ||
	    cursor_get8(&set) != own->units[at].address_size ||
	    cursor_get8(&set) != 0)
		return;
	pair_size = 2 * own->units[at].address_size;
	cursor_take(&set, (offset_size == 4 ? -12U : -24U) % pair_size);
	adder->item = ~(uint32_t)at;
	adder->first = adder->spans->count;
	while (set.left >= pair_size) {
		start = cursor_get_sized(&set, pair_size / 2);
		add(adder, start,
		    start + cursor_get_sized(&set, pair_size / 2));
	}
}

void
dwarf_add_listed_ranges(struct debuginfo *info, struct cursor table,
    struct spans *spans)
{
	struct adder adder = { .info = info, .spans = spans };

	while (table.left > 0 && !table.overrun) {
		unsigned offset_size;
		struct cursor set = cursor_dwarf_part(&table, &offset_size);

		add_listed_set(&adder, set, offset_size);
	}
}
