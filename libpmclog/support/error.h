/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Errors as values. A function that can only run out of memory returns false,
 * NULL or TABLE_NO_ROW; one that can fail in other ways too returns a struct
 * pmclog_error. Where a loop makes many small allocations, its context has an
 * `out_of_memory` flag, which is checked once and returned in the same way.
 */
#pragma once

#include "pmclog.h"

static inline bool
is_error(struct pmclog_error error)
{
	return (error.fault != PMCLOG_FAULT_NONE);
}

static inline struct pmclog_error
no_error(void)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_NONE });
}

static inline struct pmclog_error
memory_error(void)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_MEMORY });
}

static inline struct pmclog_error
memory_error_unless(bool ok)
{
	return (ok ? no_error() : memory_error());
}
