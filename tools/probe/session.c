/* One word holds the state and counts the threads inside, so nobody waits. */
#include <unistd.h>

#include "compat/clock.h"
#include "libpmclog/support/array.h"

#include "shm.h"
#include "code.h"
#include "critical_section.h"
#include "line.h"
#include "live.h"
#include "session.h"
#include "slots.h"

#define EXISTS 0x80000000U /* from the start of its making to its release */
#define IS_OPEN 0x40000000U

static atomic_uint state, number, rate, depth;

/* They change only while it exists and is not open. */
static struct probe_board *board;
static struct line line = { .fd = -1 };
static uint32_t token;
static pid_t owner;
static bool was_asked_for;

static bool
enter(void)
{
	unsigned seen = state;

	while (seen & IS_OPEN)
		if (atomic_compare_exchange_weak(&state, &seen, seen + 1))
			return (true);
	return (false);
}

static void
release(void)
{
	line_close(&line);
	board_free(board);
	board = NULL;
	rate = 0;
	state = 0;
}

void
session_leave(void)
{
	if (--state != EXISTS)
		return;
	line_close(&line);
	board->has_left = true;
	release();
}

struct probe_board *
session_enter(uint32_t wanted)
{
	if (!enter())
		return (NULL);
	if (number == wanted && owner == getpid())
		return (board);
	session_leave();
	return (NULL);
}

/* From inside. */
static void
end(void)
{
	if ((atomic_fetch_and(&state, ~IS_OPEN) & IS_OPEN) == 0)
		return;
	rate = 0;
	slots_redirect(false);
}

void
session_review(void)
{
	if (session_enter(number) == NULL)
		return;
	if (board->is_dismissed || line_is_dead(&line)) {
		end();
	} else {
		depth = MIN(board->depth, PROBE_DEPTH_MAX);
		rate = board->rate;
		board->flaws = slots_flaws();
	}
	session_leave();
}

void
session_stop(uint32_t of_token)
{
	if (session_enter(number) == NULL)
		return;
	if (token == of_token)
		end();
	session_leave();
}

/*
 * Where it is the signal that starts one, the recorder posts the terms later.
 */
struct pace
session_pace(void)
{
	struct hush hush;

	if (rate == 0 && (state & IS_OPEN) != 0) {
		hush_begin(&hush);
		session_review();
		hush_end(&hush);
	}
	return ((struct pace){ .session = number,
	    .rate = rate,
	    .depth = depth });
}

/* Returns an errno value, and a descriptor to close or -1. */
static int
prepare(struct probe_terms terms, int *fd)
{
	if ((board = board_new(fd)) == NULL || !live_reset())
		return (errno);
	board->secret = terms.secret;
	board->depth = depth = MIN(terms.depth, PROBE_DEPTH_MAX);
	board->rate = terms.rate;
	token = terms.token;
	owner = getpid();
	number++;
	code_start(board);
	return (0);
}

/* A launched program keeps no descriptor of ours, and gets no signal. */
static void
open_session(struct probe_terms terms, enum probe_origin origin)
{
	if (origin != PROBE_FORKED)
		was_asked_for = origin == PROBE_ASKED;
	if (was_asked_for)
		line_keep(&line);
	else
		line_close(&line);
	rate = terms.rate;
	slots_redirect(true);
	state = EXISTS | IS_OPEN;
	session_review();
}

void
session_start(struct probe_terms terms, enum probe_origin origin)
{
	struct probe_hello hello = { .version = PROBE_VERSION,
		.error = EBUSY,
		.time = host_nanoseconds(),
		.secret = terms.secret,
		.origin = origin,
		.parent = owner };
	unsigned none = 0;
	struct line fresh;
	bool is_mine, is_heard;
	int fd = -1;

	if (!line_open(&fresh, terms.token))
		return;
	if ((is_mine = atomic_compare_exchange_strong(&state, &none, EXISTS)))
		hello.error = prepare(terms, &fd);
	is_heard = line_greet(&fresh, hello, fd);
	if (fd >= 0)
		close(fd);
	if (is_heard) {
		line = fresh;
		open_session(terms, origin);
		return;
	}
	line_close(&fresh);
	if (is_mine)
		release();
}

/*
 * Another thread may have been anywhere in here, so only an open one is
 * touched.
 */
void
session_after_fork(void)
{
	struct probe_terms terms = { .token = token };
	bool goes_on = false;

	if (state == 0)
		return;
	if (state & IS_OPEN) {
		goes_on = !board->is_dismissed;
		terms.rate = board->rate;
		terms.depth = board->depth;
		terms.secret = board->secret;
	} else {
		board = NULL;
	}
	release();
	if (goes_on)
		session_start(terms, PROBE_FORKED);
	if (state == 0)
		slots_redirect(false);
}
