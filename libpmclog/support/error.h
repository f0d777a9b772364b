/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Errors as values. A function that can only run out of memory returns false,
 * NULL or TABLE_NO_ROW; one that can fail in other ways too returns a struct
 * pmclog_error. Where a loop makes many small allocations, its context has an
 * `out_of_memory` flag, which is checked once and returned in the same way.
 */
#pragma once

#include <errno.h>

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

#define NEEDS_NEWER_LIBRARY "an option needs a newer release of the library"

static inline struct pmclog_error
options_error(const char *detail)
{
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_OPTIONS,
	    .detail = detail });
}

static inline int
errno_of(struct pmclog_error error)
{
	switch (error.fault) {
	case PMCLOG_FAULT_NONE:
		return (0);
	case PMCLOG_FAULT_MEMORY:
		return (ENOMEM);
	case PMCLOG_FAULT_OPEN:
	case PMCLOG_FAULT_READ:
	case PMCLOG_FAULT_SPOOL:
		return (error.errnum);
	case PMCLOG_FAULT_SPOOL_LIMIT:
		return (ENOSPC);
	case PMCLOG_FAULT_CHANGED:
		return (ESTALE);
	case PMCLOG_FAULT_EXPANSION:
	case PMCLOG_FAULT_LIMIT:
		return (EOVERFLOW);
	case PMCLOG_FAULT_OPTIONS:
		return (EINVAL);
	case PMCLOG_FAULT_AGAIN:
		return (EAGAIN);
	default:
		return (EBADMSG);
	}
}

/*
 * Ends a public call: sets errno, and `*out` unless `out` is NULL. Returns
 * `result`, or NULL if there is an error.
 */
static inline void *
result_or_error(void *result, struct pmclog_error error,
    struct pmclog_error *out)
{
	if (out != NULL)
		*out = error;
	errno = errno_of(error);
	return (is_error(error) ? NULL : result);
}
