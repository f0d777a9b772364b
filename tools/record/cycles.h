/* Measures how fast a CPU's cycles are counted, by counting the recorder's own.
 */
#ifndef RECORD_CYCLES_H
#define RECORD_CYCLES_H

#include "compat/clock.h"

static inline uint64_t
thread_nanoseconds(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return ((uint64_t)time.tv_sec * NANOSECONDS + time.tv_nsec);
}

/* Keeps this thread busy in user mode for 10 ms. Returns the exact seconds. */
static inline double
spin_briefly(void)
{
	uint64_t start = thread_nanoseconds(), spent;

	while ((spent = thread_nanoseconds() - start) < NANOSECONDS / 100)
		for (volatile int i = 0; i < 50000; i++)
			continue;
	return ((double)spent / NANOSECONDS);
}

#endif
