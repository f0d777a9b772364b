/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tells the recorder which code a stack goes through. By the time the recorder
 * could look for itself, the library or the whole process may be gone.
 */
#pragma once

#include <stdbool.h>

#include "protocol.h"

/* Reports the program's code to a new `shm`. Async-signal-safe. */
void code_start(struct probe_shm *shm);

/*
 * Reports any new code among the caller's own frames. Fails if the ring is
 * full.
 */
bool code_announce(struct probe_shm *shm, const uint64_t *pcs, uint32_t depth);
