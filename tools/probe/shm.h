/* SPDX-License-Identifier: BSD-2-Clause */
/* The probe's side of the shared memory. All is async-signal-safe. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

/*
 * Maps new shared memory, and sets `*fd`, to close. Returns NULL with errno
 * set.
 */
struct probe_shm *shm_new(int *fd);
void shm_free(struct probe_shm *shm);

/*
 * Posts the first size bytes of a message, rounded up to words, or fails if the
 * ring is full. Threads do not wait for each other.
 */
bool shm_post(struct probe_shm *shm, struct probe_header *message, size_t size);
