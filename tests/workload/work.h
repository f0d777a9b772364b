/* Work that takes a known share of the CPU's time, whatever else is running. */
#pragma once

#include <time.h>

/* Microseconds. In a longer lap a virtual CPU stood still, unsampled. */
#define LAP_MAX 2000

/* Spins until this thread has run for so many more milliseconds. */
__attribute__((always_inline)) static inline void
spin(long milliseconds)
{
	for (long left = 1000 * milliseconds, last = -1, now; left > 0;
	     last = now) {
		struct timespec time;

		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
		now = time.tv_sec * 1000000 + time.tv_nsec / 1000;
		if (last >= 0)
			left -= now - last < LAP_MAX ? now - last : LAP_MAX;
		for (volatile int i = 0; i < 200000; i++)
			continue;
	}
}

void thirty(long milliseconds);
