/* Work that takes a known share of the CPU's time, whatever else is running. */
#ifndef WORKLOAD_WORK_H
#define WORKLOAD_WORK_H

#include <time.h>

/* Spins until this thread has run for so many more milliseconds. */
__attribute__((always_inline)) static inline void
spin(long milliseconds)
{
	long end = 0, now;

	do {
		struct timespec time;

		for (volatile int i = 0; i < 200000; i++)
			continue;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
		now = time.tv_sec * 1000000 + time.tv_nsec / 1000;
		end = end != 0 ? end : now + 1000 * milliseconds;
	} while (now < end);
}

void thirty(long milliseconds);

#endif
