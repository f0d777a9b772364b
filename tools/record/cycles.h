/* Measures how fast a CPU's cycles are counted, by counting the recorder's own.
 */
#ifndef RECORD_CYCLES_H
#define RECORD_CYCLES_H

#include "compat/clock.h"

/* Keeps this thread busy in user mode for 10 ms. Returns the exact seconds. */
static inline double
spin_briefly(void)
{
	uint64_t start = host_clock(CLOCK_THREAD_CPUTIME_ID), spent;

	while ((spent = host_clock(CLOCK_THREAD_CPUTIME_ID) - start) <
	    NANOSECONDS / 100)
		for (volatile int i = 0; i < 50000; i++)
			continue;
	return ((double)spent / NANOSECONDS);
}

#endif
