/* SPDX-License-Identifier: BSD-2-Clause */
/* Gives a symbol to each macro, enumerator and inline function of pmclog.h. */
#define PMCKIT_INLINE extern inline

#include "pmclog.h"

#include "pmclog.constants.inc"

/* The parentheses keep the macro of the same name from expanding. */
#define FUNCTION(name)                  \
	uint32_t(name)(uint32_t value); \
	uint32_t(name)(uint32_t value)  \
	{                               \
		return (name(value));   \
	}

FUNCTION(PMC_ID_TO_CPU)
FUNCTION(PMC_ID_TO_MODE)
FUNCTION(PMC_ID_TO_CLASS)
FUNCTION(PMC_ID_TO_ROWINDEX)
FUNCTION(PMC_CALLCHAIN_CPUFLAGS_TO_CPU)
FUNCTION(PMC_CALLCHAIN_CPUFLAGS_TO_USERMODE)

int
pmclog_library_version(void)
{
	return (PMCLOG_LIBRARY_VERSION);
}
