/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Points the program's GOT slots for the allocator at the hooks, and back. Call
 * all but got_update() inside a critical section.
 */
#pragma once

#include <stdbool.h>

/* Does what can be done now, with no waiting. got_update() does the rest. */
void got_redirect(bool to_hooks);

/* As a set of enum probe_flaw. */
unsigned got_flaws(void);

/* In the child of a fork, where the other threads are gone. */
void got_after_fork(void);

/*
 * Cheap if nothing is left to do. Unless `is_urged`, it tries only now and
 * then.
 */
void got_update(bool is_urged);
