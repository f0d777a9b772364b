/*
 * Keeps libraries from being unloaded while their slots are patched. Only
 * dlclose ever waits, and only for one pass over the slots.
 */
#ifndef TOOLS_PROBE_DLCLOSE_LOCK_H
#define TOOLS_PROBE_DLCLOSE_LOCK_H

#include <stdbool.h>

/*
 * One thread at a time has it, with the program hushed. Fails if another does.
 */
bool gate_take(void);
void gate_give(void);

/*
 * If it is false for the holder, it stays so in effect until the gate is given.
 */
bool gate_has_closers(void);

/* Around a dlclose. */
void gate_begin_closing(void);
void gate_end_closing(void);

/* It changes when a library may have been unloaded. */
unsigned gate_closings(void);

/*
 * Forgets the threads that a fork has left behind. Returns whether one had it.
 */
bool gate_after_fork(void);

#endif
