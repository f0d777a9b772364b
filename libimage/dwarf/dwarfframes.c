/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the frames of a vaddr from the scopes that hold it. */
#include "dwarfdata.h"

/*
 * The scopes to show, innermost first. Returns how many, and in *hidden the one
 * within them if there is any: the last frame is at the place of its call.
 */
static int
list_scopes(struct unit *unit, uint64_t vaddr, uint32_t most,
    struct scope **scopes, struct scope **hidden)
{
	const struct span *span = spans_find(&unit->scopes_by_vaddr, vaddr);
	int count = 0;

	for (uint32_t at = span == NULL ? NO_SCOPE : span->item; at != NO_SCOPE;
	     at = unit->scopes[at].caller) {
		struct scope *scope = &unit->scopes[at];

		if (scope->depth > most)
			continue;
		if (scope_describe(unit, scope) == NULL)
			return (-1);
		if (scope->depth == most ||
		    (scope->depth > 0 && scope->description->name == NULL)) {
			*hidden = scope;
			count = 0;
			continue;
		}
		scopes[count++] = scope;
	}
	return (count);
}

static struct pmcimage_frame
frame_of(const struct scope *scope)
{
	const struct description *description = scope->description;
	bool is_inlined = scope->depth > 0;

	return ((struct pmcimage_frame){ .name = description->name,
	    .symbol = description->symbol,
	    .start = is_inlined ? 0 : scope->start,
	    .is_inlined = is_inlined,
	    .declaration = description->declaration });
}

int
debuginfo_frames(struct debuginfo *info, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame *frames)
{
	struct unit *unit = unit_at(info, vaddr);
	struct scope *scopes[PMCIMAGE_FRAMES_MAX], *hidden = NULL;
	bool has_lines = (flags & PMCIMAGE_LINES) != 0;
	int count;

	if (unit == NULL)
		return (0);
	unit_read_scopes(unit = unit_with_entries(unit));
	count = list_scopes(unit, vaddr,
	    (flags & PMCIMAGE_INLINES) != 0 ? PMCIMAGE_FRAMES_MAX : 1, scopes,
	    &hidden);
	if (count < 0)
		return (-1);
	for (int i = 0; i < count; i++) {
		const struct scope *scope = scopes[count - 1 - i];

		frames[i] = frame_of(scope);
		if (has_lines && i > 0)
			frames[i - 1].position = scope->description->call;
	}
	if (count == 0) /* assembly has lines, but no functions */
		frames[count++] = (struct pmcimage_frame){ 0 };
	if (has_lines)
		frames[count - 1].position = hidden != NULL ?
		    hidden->description->call :
		    unit_position(unit, vaddr);
	return (info->out_of_memory ? -1 : count);
}

int
debuginfo_symbol(struct debuginfo *info, uint64_t vaddr,
    struct pmcimage_symbol *symbol)
{
	struct unit *unit = unit_at(info, vaddr);
	const struct description *description;
	const struct span *span;
	uint32_t function;

	if (unit == NULL)
		return (0);
	unit_read_scopes(unit = unit_with_entries(unit));
	if ((span = spans_find(&unit->scopes_by_vaddr, vaddr)) == NULL)
		return (info->out_of_memory ? -1 : 0);
	for (function = span->item; unit->scopes[function].caller != NO_SCOPE;)
		function = unit->scopes[function].caller;
	/* The function's range comes before those of the calls within it. */
	while (span->item != function && span > unit->scopes_by_vaddr.all)
		span--;
	if ((description = scope_describe(unit, &unit->scopes[function])) ==
	    NULL)
		return (-1);
	*symbol = (struct pmcimage_symbol){ .name = description->symbol,
		.start = span->start,
		.end = span->end };
	return (symbol->name != NULL && span->item == function &&
	    vaddr < span->end);
}
