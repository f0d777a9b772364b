/* Which events count bytes. Only the heap's do. */
#ifndef LIBIMAGE_SELECT_UNITS_H
#define LIBIMAGE_SELECT_UNITS_H

#include <string.h>

#include "pmclog.h"

static inline bool
event_is_of_bytes(const struct pmclog_event *event)
{
	return (strcmp(event->unit, PMCLOG_UNIT_BYTES) == 0);
}

/* A program that frees all its memory has no samples of live-bytes. */
static inline bool
event_may_be_empty(const struct pmclog_event *event)
{
	return (event_is_of_bytes(event) &&
	    strcmp(event->name, "live-bytes") == 0);
}

/* With no file, as for a stream, it is not known. */
static inline bool
log_is_of_heap(const struct pmclog_file *log)
{
	return (log != NULL && pmclog_file_events(log) > 0 &&
	    event_is_of_bytes(pmclog_file_event(log, 0)));
}

#endif
