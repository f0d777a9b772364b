/* Each side raises its own flag and then looks at the other's. */
#include <time.h>

#include "critical_section.h"
#include "dlclose_lock.h"
#include "system.h"

static atomic_bool is_taken;
static atomic_uint closers, closings;
static _Thread_local unsigned own_closers; /* a destructor may fork */

bool
gate_take(void)
{
	return (!atomic_exchange(&is_taken, true));
}

void
gate_give(void)
{
	is_taken = false;
}

bool
gate_has_closers(void)
{
	return (closers > 0);
}

void
gate_begin_closing(void)
{
	struct hush hush;

	own_closers++;
	closers++;
	closings++;
	if (!is_taken)
		return;
	/* It sleeps, since the holder may have a lower priority. */
	hush_begin(&hush);
	while (is_taken)
		nanosleep(&(struct timespec){ .tv_nsec = 50000 }, NULL);
	hush_end(&hush);
}

void
gate_end_closing(void)
{
	closings++;
	closers--;
	own_closers--;
}

unsigned
gate_closings(void)
{
	return (closings);
}

/*
 * A library that was halfway unloaded stays listed, with no memory, for good.
 */
bool
gate_after_fork(void)
{
	if (closers != own_closers && loader_is_whole())
		closers = own_closers;
	return (is_taken && atomic_exchange(&is_taken, false));
}
