/*
 * Keeps libraries from being unloaded while their slots are patched. Only
 * dlclose ever waits, and only for one pass over the slots.
 */
#ifndef TOOLS_PROBE_DLCLOSE_LOCK_H
#define TOOLS_PROBE_DLCLOSE_LOCK_H

#include <stdbool.h>

/* Takes the lock, inside a critical section. Fails if another thread has it. */
bool gate_take(void);
void gate_give(void);

/*
 * Whether a dlclose is under way. If not, none can finish until the lock is
 * released.
 */
bool gate_has_closers(void);

/* Around a dlclose. */
void gate_begin_closing(void);
void gate_end_closing(void);

/* It changes when a library may have been unloaded. */
unsigned gate_closings(void);

/*
 * Forgets the threads that a fork left behind. Returns whether one had the
 * lock.
 */
bool gate_after_fork(void);

#endif
