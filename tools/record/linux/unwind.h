/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the user frames of a sample: by .eh_frame where code has it, and by
 * frame pointers elsewhere. docs/unwinding.md has the rules.
 */
#pragma once

#include "moved_code.h"
#include "unwind_tables.h"

/* What the kernel gives of a thread's user mode. */
struct user_state {
	/* The leaf, and what the kernel took for callers by frame pointers. */
	const uint64_t *pcs;
	size_t depth;	  /* at least 1 */
	bool is_at_limit; /* so the kernel may have left callers out */
	struct registers registers; /* none is known if nothing was copied */
	struct stack_copy stack;
};

/*
 * Puts the leaf and its callers in `pcs`, up to `depth_max` of them, and
 * returns how many. The last is PMCLOG_PC_CUT if there are more that cannot be
 * read.
 */
size_t unwind(struct unwind_tables *tables, const struct sampled_thread *thread,
    const struct user_state *state, uint64_t *pcs, size_t depth_max);
