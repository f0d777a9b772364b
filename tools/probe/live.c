/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A table of addresses with no locks. A slot is owned by whoever set its bit.
 */
#include <sys/mman.h>

#include <string.h>

#include "critical_section.h"
#include "live.h"
#include "session.h"
#include "shm.h"

struct slots {
	_Atomic uint8_t taken[PROBE_BUCKETS]; /* a bit for each way */
	const void *_Atomic
	    blocks[PROBE_WAYS][PROBE_BUCKETS]; /* few blocks touch few pages */
};

_Atomic uint16_t live_counts[1 << 16];

/* A hook may look at them at any time, so they are never unmapped. */
static struct slots *slots;
static atomic_bool has_seated;

bool
live_reset(void)
{
	void *fresh;

	if (slots != NULL && !has_seated)
		return (true);
	fresh = mmap(slots, sizeof(*slots), PROT_READ | PROT_WRITE,
	    MAP_PRIVATE | MAP_ANON | (slots != NULL ? MAP_FIXED : 0), -1, 0);
	if (fresh == MAP_FAILED)
		return (false);
	if (atomic_exchange(&has_seated, false))
		memset((void *)live_counts, 0, sizeof(live_counts));
	slots = fresh;
	return (true);
}

static uint32_t
bucket_of(const void *block)
{
	return ((uint64_t)(uintptr_t)block * 0x9e3779b97f4a7c15 >>
	    (64 - PROBE_BUCKET_BITS));
}

static const void *_Atomic *
block_at(uint32_t slot)
{
	return (&slots->blocks[slot % PROBE_WAYS][slot / PROBE_WAYS]);
}

/* Takes a block off its slot, and returns that. */
static uint32_t
take_off(const void *block)
{
	uint32_t bucket = bucket_of(block);

	for (unsigned ways = slots->taken[bucket]; block != NULL && ways != 0;
	     ways &= ways - 1) {
		uint32_t slot = bucket * PROBE_WAYS + __builtin_ctz(ways);

		if (*block_at(slot) == block &&
		    atomic_exchange(block_at(slot), NULL) == block)
			return (slot);
	}
	return (PROBE_NO_SLOT);
}

static uint32_t
take_slot(struct probe_shm *shm, const void *block)
{
	uint32_t bucket = bucket_of(block);

	has_seated = true;
	for (unsigned way = 0; way < PROBE_WAYS; way++) {
		if (atomic_fetch_or(&slots->taken[bucket], 1 << way) & 1 << way)
			continue;
		shm->live[bucket] |= 1 << way;
		++*live_count_of(block);
		return (bucket * PROBE_WAYS + way);
	}
	return (PROBE_NO_SLOT);
}

/* If the address has a slot already, its free has gone unseen. */
uint32_t
live_insert(struct probe_shm *shm, const void *block)
{
	uint32_t slot = take_off(block);

	if (slot != PROBE_NO_SLOT ||
	    (slot = take_slot(shm, block)) != PROBE_NO_SLOT)
		*block_at(slot) = block;
	return (slot);
}

void
live_remove(struct probe_shm *shm, const void *block, uint32_t slot)
{
	uint8_t others = ~(1 << slot % PROBE_WAYS);

	*block_at(slot) = NULL;
	--*live_count_of(block);
	shm->live[slot / PROBE_WAYS] &= others;
	slots->taken[slot / PROBE_WAYS] &= others;
}

struct lifted
live_lift(const void *block)
{
	uint32_t session = session_pace().session;

	return ((struct lifted){ .block = block,
	    .slot = take_off(block),
	    .session = session });
}

/* The message goes first, so that it precedes that of the slot's next block. */
static void
report_free(struct probe_shm *shm, struct lifted lifted)
{
	struct probe_free message = { .header.kind = PROBE_FREE,
		.slot = lifted.slot };
	bool is_posted = shm_post(shm, &message.header, sizeof(message));

	live_remove(shm, lifted.block, lifted.slot);
	if (!is_posted)
		shm->lost_frees++;
}

void
live_finish(struct lifted lifted, bool stays)
{
	struct probe_shm *shm;
	struct critical_section section;

	critical_begin(&section);
	if ((shm = session_enter(lifted.session)) != NULL) {
		if (stays)
			*block_at(lifted.slot) = lifted.block;
		else
			report_free(shm, lifted);
		session_leave();
	}
	critical_end(&section);
}

void
live_forget(const void *block)
{
	struct lifted lifted = live_lift(block);

	if (lifted.slot != PROBE_NO_SLOT)
		live_finish(lifted, false);
}
