/*
 * Each thread has points at exponential distances along the bytes that it
 * allocates. A block that holds a point stands for one sample, and for as many
 * more as are to be expected in the rest of it. So its expected worth is its
 * size, whatever the program's rhythm, and a large block is hardly off at all.
 */
#include <unistd.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/array.h"

#include "report.h"
#include "sampling.h"
#include "session.h"
#include "slots.h"

/* A thread learns of a new session within so many bytes. */
#define BUDGET_MAX 16384

_Thread_local size_t sampling_budget;

static _Thread_local struct {
	uint64_t beyond; /* from the budget's end to the next point */
	uint64_t random;
	uint32_t session;
} own;

/* SplitMix64. */
static uint32_t
uniform(void)
{
	uint64_t word = own.random += 0x9e3779b97f4a7c15;

	word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
	word = (word ^ word >> 27) * 0x94d049bb133111eb;
	return ((word ^ word >> 31) >> 32);
}

static uint64_t
share_of(uint32_t whole, uint32_t fraction)
{
	return ((uint64_t)whole * fraction >> 32);
}

/*
 * By von Neumann's method, which spares every program the mathematics library:
 * a fraction is taken if the falling run that it starts has an odd length.
 */
static uint64_t
exponential(uint32_t mean)
{
	for (uint64_t wholes = 0;; wholes += mean) {
		uint32_t first = uniform(), last = first, next;
		bool is_odd = true;

		for (; (next = uniform()) < last; last = next)
			is_odd = !is_odd;
		if (is_odd)
			return (wholes + share_of(mean, first));
	}
}

/* Returns how many samples a block stands for, and sets the next budget. */
static uint64_t
advance(struct pace pace, uint64_t size)
{
	uint64_t distance = sampling_budget + own.beyond, samples = 0;

	if (own.session != pace.session) {
		own.session = pace.session;
		own.random = host_fold(host_nanoseconds() ^ (uintptr_t)&own,
		    0x9e3779b97f4a7c15 ^ (uint64_t)getpid() << 32);
		distance = exponential(pace.rate);
	}
	if (size <= distance) {
		distance -= size;
	} else {
		samples = 1 +
		    (size - distance + share_of(pace.rate, uniform())) /
			pace.rate;
		distance = exponential(pace.rate);
	}
	sampling_budget = MIN(distance, BUDGET_MAX);
	own.beyond = distance - sampling_budget;
	return (samples);
}

void *
sampling_take(void *block, size_t size, const void *caller)
{
	struct pace pace = session_pace();
	uint64_t samples;

	slots_settle(false);
	if (pace.rate == 0) {
		sampling_budget = BUDGET_MAX;
		own.session = 0;
	} else if (block != NULL && (samples = advance(pace, size)) > 0) {
		report_block(pace, block, samples, (uintptr_t)caller);
	}
	return (block);
}
