/* The probe's side of the shared memory. All is async-signal-safe. */
#ifndef TOOLS_PROBE_SHM_H
#define TOOLS_PROBE_SHM_H

#include <stdbool.h>
#include <stddef.h>

#include "protocol.h"

/*
 * Maps new shared memory, and sets `*fd`, to close. Returns NULL with errno
 * set.
 */
struct probe_board *board_new(int *fd);
void board_free(struct probe_board *board);

/*
 * Posts the first size bytes of a message, rounded up to words, or fails if the
 * ring is full. Threads do not wait for each other.
 */
bool board_post(struct probe_board *board, struct probe_header *message,
    size_t size);

#endif
