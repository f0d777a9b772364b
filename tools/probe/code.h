/*
 * Tells the recorder what code a stack goes through. By the time that it could
 * look for itself, the library or the whole process may be gone.
 */
#ifndef PROBE_CODE_H
#define PROBE_CODE_H

#include <stdbool.h>

#include "protocol.h"

/* Tells a new board of the program. It is async-signal-safe. */
void code_start(struct probe_board *board);

/*
 * Tells what is new among the caller's own frames. Fails if the ring is full.
 */
bool code_announce(struct probe_board *board, const uint64_t *pcs,
    uint32_t depth);

#endif
