/*
 * The stack comes from the compiler's unwinding library, of which the probe has
 * a copy of its own. docs/probe.md says why it is that one.
 */
#include <sched.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"

#include "shm.h"
#include "code.h"
#include "critical_section.h"
#include "live.h"
#include "objects.h"
#include "report.h"
#include "system.h"

/* How soon a recorder's death is noticed, in nanoseconds. */
#define REVIEW_INTERVAL 50000000

/* A hook that has led to another is found within so many frames. */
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
post(struct probe_board *board, struct probe_block *message, uint32_t depth,
    const void *block)
{
	board->taken += message->samples;
	message->seat = live_seat(board, block);
	if (code_announce(board, message->pcs, depth) &&
	    board_post(board, &message->header,
		offsetof(struct probe_block, pcs) + depth * sizeof(uint64_t)))
		return;
	board->dropped += message->samples;
	if (message->seat != PROBE_NO_SEAT)
		live_unseat(board, block, message->seat);
}

static void
report(struct pace pace, struct probe_block *message, uint32_t depth,
    const void *block)
{
	uint64_t time = host_nanoseconds();
	uint32_t interval = (uint32_t)(time / REVIEW_INTERVAL);
	struct probe_board *board;
	int cpu = sched_getcpu();

	if (atomic_exchange(&last_review, interval) != interval)
		session_review();
	if ((board = session_enter(pace.session)) == NULL)
		return;
	message->header = (struct probe_header){ .kind = PROBE_BLOCK,
		.time = time };
	message->cpu = cpu < 0 ? 0 : cpu;
	system_thread(message);
	if (!board->is_dismissed)
		post(board, message, depth, block);
	session_leave();
}

void
report_block(struct pace pace, const void *block, uint64_t samples,
    uintptr_t caller)
{
	struct probe_block message;
	uint32_t depth = read_stack(message.pcs, pace.depth, caller);
	struct hush hush;

	if (depth == 0)
		return;
	message.samples = samples;
	memset(message.thread, 0, sizeof(message.thread));
	hush_begin(&hush);
	report(pace, &message, depth, block);
	hush_end(&hush);
}
