/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The .eh_frame of each file that stacks go through, and the rules that have
 * been found there. All processes share them.
 */
#pragma once

#include "libpmclog/support/table.h"
#include "tools/record/regions.h"

#include "frame_rule.h"

/* All zero is an empty one. */
struct unwind_tables {
	struct unwind_table *files;
	struct table addresses;	  /* (a file's id, an offset) -> a row */
	struct frame_rule *rules; /* by row */
	size_t bytes;		  /* about what all that takes */
	bool out_of_memory;
};

/*
 * The rule for `pc`, which lies in `region` of the process `pid`. It lasts
 * until the next call.
 */
const struct frame_rule *unwind_tables_find(struct unwind_tables *tables,
    int32_t pid, const struct region *region, uint64_t pc);

void unwind_tables_release(struct unwind_tables *tables);
