/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Walks the stack with libgcc's unwinder.
 *
 * At a pc with no unwind table, it reads the code there, in case it
 * returns from a signal. That faults at the end of a coroutine's stack, where
 * the pc can be any number. So the linker sends its search through here, and
 * such a pc gets an empty table that starts at 0, at which the walk stops.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <unwind.h>

#include "tools/probe/system.h"

struct taker {
	take_frame_function *take;
	void *context;
};

struct bases {
	void *text, *data, *function;
};

/* A CIE with no instructions, and an FDE of it. */
static const struct empty_table {
	uint32_t cie_length, cie_id;
	uint8_t version, augmentation, code_factor, data_factor, padding[4];
	uint32_t fde_length, cie_distance;
	uintptr_t start, size;
} empty = { .cie_length = offsetof(struct empty_table, fde_length) - 4,
	.version = 1,
	.fde_length = 4 + 2 * sizeof(uintptr_t),
	.cie_distance = offsetof(struct empty_table, cie_distance) };

const void *real_search(void *,
    struct bases *) __asm__("__real__Unwind_Find_FDE");
const void *search(void *, struct bases *) __asm__("__wrap__Unwind_Find_FDE");

__attribute__((used)) const void *
search(void *pc, struct bases *bases)
{
	const void *entry = real_search(pc, bases);

	if (entry != NULL)
		return (entry);
	memset(bases, 0, sizeof(*bases));
	return (&empty.fde_length);
}

static _Unwind_Reason_Code
give_frame(struct _Unwind_Context *frame, void *context)
{
	const struct taker *taker = context;
	int is_exact = 0;
	uintptr_t pc = _Unwind_GetIPInfo(frame, &is_exact);

	return (taker->take(taker->context, pc, is_exact == 0) &&
		    _Unwind_GetRegionStart(frame) != 0 ?
		_URC_NO_REASON :
		_URC_END_OF_STACK);
}

void
unwinder_walk(take_frame_function *take, void *context)
{
	_Unwind_Backtrace(give_frame,
	    &(struct taker){ .take = take, .context = context });
}
