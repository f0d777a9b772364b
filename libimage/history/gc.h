/* Finds which old records of a history are still needed. */
#ifndef LIBIMAGE_HISTORY_GC_H
#define LIBIMAGE_HISTORY_GC_H

#include "history.h"

/*
 * Sets is_kept in entries that are in order of time. A fork may be given the
 * child of a later one, which is then not kept. Unless this is the last time,
 * some notes stay for records to come. Fails for want of memory.
 */
bool needs_mark(struct entry *, size_t count, bool is_last);

#endif
