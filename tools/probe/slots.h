/*
 * Points the program's GOT slots for the allocator at the hooks, and back. Call
 * all but slots_settle() inside a critical section.
 */
#ifndef PROBE_SLOTS_H
#define PROBE_SLOTS_H

#include <stdbool.h>

/* Does what can be done now, with no waiting. slots_settle() does the rest. */
void slots_redirect(bool to_hooks);

/* As a set of enum probe_flaw. */
unsigned slots_flaws(void);

/* In the child of a fork, where the other threads are gone. */
void slots_after_fork(void);

/*
 * Cheap if nothing is left to do. Unless `is_urged`, it tries only now and
 * then.
 */
void slots_settle(bool is_urged);

#endif
