/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps libraries from being unloaded while their slots are patched. Only
 * dlclose ever waits, and only for one pass over the slots.
 */
#pragma once

#include <stdbool.h>

/* Takes the lock, inside a critical section. Fails if another thread has it. */
bool dlclose_trylock(void);
void dlclose_unlock(void);

/*
 * Whether a dlclose is under way. If not, none can finish until the lock is
 * released.
 */
bool dlclose_is_running(void);

/* Around a dlclose. */
void dlclose_begin(void);
void dlclose_end(void);

/* It changes when a library may have been unloaded. */
unsigned dlclose_count(void);

/*
 * Forgets the threads that a fork left behind. Returns whether one had the
 * lock.
 */
bool dlclose_after_fork(void);
