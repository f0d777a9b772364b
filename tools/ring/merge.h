/* Gives the records of a reel in order of time, in little memory. */
#ifndef RING_MERGE_H
#define RING_MERGE_H

#include "log_ring.h"

/*
 * Calls put on each slot from the horizon on, and on each entry of the history,
 * which must be sorted. Fails for want of memory.
 */
bool reel_merge(const struct reel *,
    void (*put)(void *context, uint64_t time, const void *bytes, size_t size),
    void *context);

#endif
