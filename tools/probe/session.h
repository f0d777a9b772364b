/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A session lasts while one recorder listens. Threads enter it to use its
 * shared memory, and the last to leave after its end releases that. Call all
 * but session_pace() inside a critical section.
 */
#pragma once

#include <stdbool.h>

#include "protocol.h"

struct pace {
	uint32_t session; /* each has another number */
	uint32_t rate;	  /* 0 if nothing is to be sampled now */
	uint32_t depth;
};

struct pace session_pace(void);

/*
 * These three are async-signal-safe. A recorder that comes second is told so.
 */
void session_start(struct probe_terms terms, enum probe_origin origin);
void session_stop(uint32_t token);

/* Ends the session if its recorder has left or died. */
void session_check(void);

/* Starts a child's own session. */
void session_after_fork(void);

/* NULL if there is none, or if it is that of the parent of a bare clone(2). */
struct probe_shm *session_enter(uint32_t number);
void session_leave(void);
