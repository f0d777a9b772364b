/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Walks the stack with LLVM's libunwind, from the base system. Its
 * _Unwind_Backtrace would leave out a frame that has no unwind table. The C
 * code of rtld, which calls constructors, has no tables, but has frame
 * pointers.
 */
#include <libunwind.h>
#include <string.h>

#include "tools/probe/system.h"

#ifndef __LIBUNWIND__
#error "this is not the base system's libunwind.h"
#endif

static uintptr_t
register_of(unw_cursor_t *cursor, unw_regnum_t number)
{
	unw_word_t value = 0;

	unw_get_reg(cursor, number, &value);
	return (value);
}

/* Elsewhere, a frame pointer does not show where the caller's frame ends. */
#ifdef __amd64__
/* Far above any frame of rtld. */
#define FRAME_SIZE_MAX 65536

static bool
is_rtld(uintptr_t pc)
{
	struct object object;

	return (loader_find(pc, &object) && object.name != NULL &&
	    strstr(object.name, "/ld-elf.so.") != NULL);
}

/*
 * Moves the cursor from a frame of rtld into the call instruction of its
 * caller. A cursor that has lacked a table once must be made again, from
 * `start`.
 */
static bool
step_in_rtld(unw_cursor_t *cursor, unw_context_t *start)
{
	uintptr_t frame = register_of(cursor, UNW_X86_64_RBP);
	const uintptr_t *saved = at_address(frame);

	if (unw_is_signal_frame(cursor) > 0 ||
	    frame - register_of(cursor, UNW_REG_SP) > FRAME_SIZE_MAX ||
	    !is_rtld(register_of(cursor, UNW_REG_IP)))
		return (false);
	unw_init_local(cursor, start);
	unw_set_reg(cursor, UNW_REG_IP, saved[1] - 1);
	unw_set_reg(cursor, UNW_REG_SP, (uintptr_t)&saved[2]);
	unw_set_reg(cursor, UNW_X86_64_RBP, saved[0]);
	return (true);
}
#else
static bool
step_in_rtld(unw_cursor_t *cursor, unw_context_t *start)
{
	(void)cursor;
	(void)start;
	return (false);
}
#endif

void
unwinder_walk(take_frame_function *take, void *context)
{
	unw_context_t start;
	unw_cursor_t cursor;
	unw_proc_info_t table;
	bool is_return;

	unw_getcontext(&start);
	unw_init_local(&cursor, &start);
	do {
		bool has_table = unw_get_proc_info(&cursor, &table) ==
		    UNW_ESUCCESS;

		if (has_table ? unw_step(&cursor) < 0 :
				!step_in_rtld(&cursor, &start))
			return;
		is_return = has_table && unw_is_signal_frame(&cursor) <= 0;
	} while (take(context, register_of(&cursor, UNW_REG_IP), is_return));
}
