/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the frames of a vaddr from the scopes that hold it. */
#include "dwarfdata.h"

/* Returns NO_SCOPE if there is none, and if out of memory. */
static uint32_t
innermost_scope(struct unit *unit, uint64_t vaddr)
{
	const struct span *function = spans_find(&unit->functions, vaddr),
			  *call;
	const struct spans *calls;

	if (function == NULL ||
	    (calls = unit_calls_in(unit, function->item)) == NULL)
		return (NO_SCOPE);
	call = spans_find(calls, vaddr);
	return (call != NULL ? call->item : function->item);
}

/*
 * The scopes to show, innermost first. Returns how many, and in *hidden the one
 * within them if there is any: the last frame is at the place of its call.
 */
static int
list_scopes(struct unit *unit, uint64_t vaddr, uint32_t most,
    struct scope **scopes, struct scope **hidden)
{
	int count = 0;

	for (uint32_t at = innermost_scope(unit, vaddr); at != NO_SCOPE;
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

static int
unit_frames(struct unit *unit, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame *frames)
{
	struct scope *scopes[PMCIMAGE_FRAMES_MAX], *hidden = NULL;
	bool has_lines = (flags & PMCIMAGE_LINES) != 0;
	int count;

	unit_read_scopes(unit);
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
	return (count);
}

int
debuginfo_frames(struct debuginfo *info, uint64_t vaddr, unsigned flags,
    struct pmcimage_frame *frames)
{
	struct unit *unit = unit_at(info, vaddr);
	int count;

	if (unit == NULL)
		return (0);
	unit_enter(unit);
	count = unit_frames(unit_with_entries(unit), vaddr, flags, frames);
	unit_leave(unit);
	return (info->out_of_memory ? -1 : count);
}

static bool
unit_symbol(struct unit *unit, uint64_t vaddr, struct pmcimage_symbol *symbol)
{
	const struct description *description;
	const struct span *span;

	unit_read_scopes(unit);
	if ((span = spans_find(&unit->functions, vaddr)) == NULL ||
	    (description = scope_describe(unit, &unit->scopes[span->item])) ==
		NULL)
		return (false);
	*symbol = (struct pmcimage_symbol){ .name = description->symbol,
		.start = span->start,
		.end = span->end };
	return (symbol->name != NULL);
}

int
debuginfo_symbol(struct debuginfo *info, uint64_t vaddr,
    struct pmcimage_symbol *symbol)
{
	struct unit *unit = unit_at(info, vaddr);
	bool is_found;

	if (unit == NULL)
		return (0);
	unit_enter(unit);
	is_found = unit_symbol(unit_with_entries(unit), vaddr, symbol);
	unit_leave(unit);
	return (info->out_of_memory ? -1 : is_found);
}
