/* SPDX-License-Identifier: BSD-2-Clause */
/* Each side raises its own flag and then looks at the other's. */
#include <time.h>

#include "critical_section.h"
#include "dlclose_lock.h"
#include "system.h"

static atomic_bool is_taken;
static atomic_uint closers, closings;
static _Thread_local unsigned own_closers; /* a destructor may fork */

bool
dlclose_trylock(void)
{
	return (!atomic_exchange(&is_taken, true));
}

void
dlclose_unlock(void)
{
	is_taken = false;
}

bool
dlclose_is_running(void)
{
	return (closers > 0);
}

void
dlclose_begin(void)
{
	struct critical_section section;

	own_closers++;
	closers++;
	closings++;
	if (!is_taken)
		return;
	/* It sleeps, since the holder may have a lower priority. */
	critical_begin(&section);
	while (is_taken)
		nanosleep(&(struct timespec){ .tv_nsec = 50000 }, NULL);
	critical_end(&section);
}

void
dlclose_end(void)
{
	closings++;
	closers--;
	own_closers--;
}

unsigned
dlclose_count(void)
{
	return (closings);
}

/*
 * A library that was halfway unloaded stays listed, with no memory, for good.
 */
bool
dlclose_after_fork(void)
{
	if (closers != own_closers && loader_is_whole())
		closers = own_closers;
	return (is_taken && atomic_exchange(&is_taken, false));
}
