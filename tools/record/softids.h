/* The ids that a recorder gives to its counters and events. */
#ifndef RECORD_SOFTIDS_H
#define RECORD_SOFTIDS_H

#include "pmclog.h"

/*
 * FreeBSD's class and block of numbers for the events that a log names itself.
 */
#define CLASS_SOFT 0xf
#define FIRST_SOFT_EVENT 0x20000

/* The others have perf's type in their second byte, which is never so high. */
#define FIRST_HEAP_EVENT (FIRST_SOFT_EVENT + 0xf00)

#define ANY_CPU 0xfff

static inline uint32_t
system_pmcid(uint32_t row, uint32_t cpu)
{
	return (cpu << 20 | PMCLOG_MODE_SYSTEM_SAMPLING << 16 |
	    CLASS_SOFT << 8 | row);
}

static inline uint32_t
process_pmcid(uint32_t row)
{
	return ((uint32_t)ANY_CPU << 20 | PMCLOG_MODE_PROCESS_SAMPLING << 16 |
	    CLASS_SOFT << 8 | row);
}

#endif
