/* SPDX-License-Identifier: BSD-2-Clause */
/* The time on this machine. */
#pragma once

#include <stdint.h>
#include <time.h>

#include "libpmclog/support/array.h"

#define NANOSECONDS 1000000000 /* in a second */

static inline uint64_t
timespec_nanoseconds(struct timespec time)
{
	return ((uint64_t)time.tv_sec * NANOSECONDS + time.tv_nsec);
}

/* In nanoseconds. */
static inline uint64_t
host_clock(clockid_t clock)
{
	struct timespec time;

	clock_gettime(clock, &time);
	return (timespec_nanoseconds(time));
}

/* On the monotonic clock, which Linux stamps its samples with too. */
static inline uint64_t
host_nanoseconds(void)
{
	return (host_clock(CLOCK_MONOTONIC));
}

static inline double
host_seconds(void)
{
	return ((double)host_nanoseconds() / NANOSECONDS);
}

/* The time until `seconds` as a timeout for poll(2), of at most an hour. */
static inline int
host_milliseconds_until(double seconds)
{
	double left = seconds - host_seconds();

	return (left <= 0 ? 0 : (int)(1000 * MIN(left, 3600)) + 1);
}
