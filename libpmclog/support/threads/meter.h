/* SPDX-License-Identifier: BSD-2-Clause */
/* The progress of a long task, for another thread to show. */
#pragma once

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

struct meter {
	_Atomic(const char *) stage;  /* in static storage */
	_Atomic uint64_t done, whole; /* whole is 0 if it is not known */
};

/* Both functions do nothing if meter is NULL. */

static inline void
meter_begin(struct meter *meter, const char *stage, uint64_t whole)
{
	if (meter == NULL)
		return;
	meter->done = 0;
	meter->whole = whole;
	meter->stage = stage;
}

static inline void
meter_step(struct meter *meter)
{
	if (meter != NULL)
		atomic_fetch_add_explicit(&meter->done, 1,
		    memory_order_relaxed);
}
