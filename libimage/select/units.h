/* SPDX-License-Identifier: BSD-2-Clause */
/* What events count, and what wrote their log. Only the heap's count bytes. */
#pragma once

#include <string.h>

#include "pmclog.h"

#define EVENT_NAME_SIZE (PMCLOG_NAME_MAX + 32)

/* Such a log has every drop, and the exit of the command that was recorded. */
static inline bool
is_from_pmclog_record(const struct pmclog_part *part)
{
	return (part->system[0] != '\0' || part->is_annotated);
}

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

/* `log` is NULL for a stream, which gives false. */
static inline bool
log_is_of_heap(const struct pmclog_file *log)
{
	return (log != NULL && pmclog_file_events(log) > 0 &&
	    event_is_of_bytes(pmclog_file_event(log, 0)));
}
