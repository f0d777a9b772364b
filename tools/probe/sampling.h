/* SPDX-License-Identifier: BSD-2-Clause */
/* Picks allocations, each with a chance that grows with its size. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * Bytes that this thread may allocate before the next call of
 * sampling_record().
 */
extern _Thread_local size_t sampling_budget
    __attribute__((visibility("hidden")));

/* If it returns false, call sampling_record(). */
static inline bool
sampling_passes(size_t size)
{
	size_t budget = sampling_budget;

	if (__builtin_expect(size >= budget, 0))
		return (false);
	sampling_budget = budget - size;
	return (true);
}

/* Returns the block, which may be NULL. caller is the hook's return address. */
void *sampling_record(void *block, size_t size, const void *caller);
