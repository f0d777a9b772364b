/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each thread has points at exponential distances along the bytes that it
 * allocates. A block that holds a point stands for one sample, and for as many
 * more as are to be expected in the rest of it. So its expected worth is its
 * size, whatever the program's rhythm, and a large block is hardly off at all.
 */
#include <sched.h>
#include <unistd.h>

#include "compat/clock.h"
#include "compat/host.h"
#include "libpmclog/support/array.h"

#include "code.h"
#include "critical_section.h"
#include "got.h"
#include "live.h"
#include "objects.h"
#include "sampling.h"
#include "session.h"
#include "shm.h"
#include "system.h"

/* How soon a recorder's death is noticed, in nanoseconds. */
#define REVIEW_INTERVAL 50000000

/* A hook that has led to another is found within this many frames. */
#define NESTING_MAX 8

struct walk {
	uint64_t *pcs;
	uint32_t depth, most;
	bool has_begun; /* it is past the probe's own frames */
	bool is_nested;
};

static _Atomic uint32_t last_review; /* in intervals */

/* The log has only return addresses for callers, so any other pc gains 1. */
static bool
take_frame(void *context, uintptr_t pc, bool is_return)
{
	struct walk *walk = context;

	if (!walk->has_begun) {
		walk->has_begun = pc == walk->pcs[0];
	} else if (pc != 0 && !objects_is_probe(pc)) {
		walk->pcs[walk->depth++] = pc + !is_return;
	} else if (pc != 0) {
		walk->is_nested = walk->depth < NESTING_MAX;
	}
	return (!walk->is_nested && walk->depth < walk->most);
}

/*
 * Returns the depth; or 0 where one hook has led to another, as operator new
 * does to malloc. The outer one has had its own chance to sample those bytes.
 */
static uint32_t
read_stack(uint64_t *pcs, uint32_t most, uintptr_t caller)
{
	struct walk walk = { .pcs = pcs,
		.depth = 1,
		.most = MAX(most, NESTING_MAX) };

	if (objects_is_probe(caller))
		return (0);
	pcs[0] = caller;
	unwinder_walk(take_frame, &walk);
	return (walk.is_nested ? 0 : MIN(walk.depth, most));
}

static void
post(struct probe_shm *shm, struct probe_block *message, uint32_t depth,
    const void *block)
{
	shm->taken += message->samples;
	message->slot = live_insert(shm, block);
	message->lost_frees = shm->lost_frees;
	message->zero = 0;
	if (code_announce(shm, message->pcs, depth) &&
	    shm_post(shm, &message->header,
		offsetof(struct probe_block, pcs) + depth * sizeof(uint64_t)))
		return;
	shm->dropped += message->samples;
	if (message->slot != PROBE_NO_SLOT)
		live_remove(shm, block, message->slot);
}

static void
report(struct pace pace, struct probe_block *message, uint32_t depth,
    const void *block)
{
	uint64_t time = host_nanoseconds();
	uint32_t interval = (uint32_t)(time / REVIEW_INTERVAL);
	struct probe_shm *shm;
	int cpu = sched_getcpu();

	if (atomic_exchange(&last_review, interval) != interval)
		session_check();
	if ((shm = session_enter(pace.session)) == NULL)
		return;
	message->header = (struct probe_header){ .kind = PROBE_BLOCK,
		.time = time };
	message->cpu = cpu < 0 ? 0 : cpu;
	system_thread(message);
	if (!shm->is_dismissed)
		post(shm, message, depth, block);
	session_leave();
}

/* It keeps errno. caller is the return address of the hook. */
static void
report_block(struct pace pace, const void *block, uint64_t samples,
    uintptr_t caller)
{
	struct probe_block message;
	uint32_t depth = read_stack(message.pcs, pace.depth, caller);
	struct critical_section section;

	if (depth == 0)
		return;
	message.samples = samples;
	memset(message.thread, 0, sizeof(message.thread));
	critical_begin(&section);
	report(pace, &message, depth, block);
	critical_end(&section);
}

/* A thread learns of a new session within this many bytes. */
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
sampling_record(void *block, size_t size, const void *caller)
{
	struct pace pace = session_pace();
	uint64_t samples;

	got_update(false);
	if (pace.rate == 0) {
		sampling_budget = BUDGET_MAX;
		own.session = 0;
	} else if (block != NULL && (samples = advance(pace, size)) > 0) {
		report_block(pace, block, samples, (uintptr_t)caller);
	}
	return (block);
}
