/* The failure to build a timeline, as an error of its log. */
#ifndef LIBIMAGE_SELECT_TIMELINE_ERROR_H
#define LIBIMAGE_SELECT_TIMELINE_ERROR_H

#include <errno.h>

#include "libpmclog/support/bounds.h"
#include "pmcimage.h"

/* Why pmcimage_timeline_new() has just failed. */
static inline struct pmclog_error
timeline_error(void)
{
	if (errno != EOVERFLOW)
		return (memory_error_unless(false));
	return (limit_error(PMCIMAGE_TIMELINE_MAX >> 30,
	    "GiB of mappings to keep"));
}

#endif
