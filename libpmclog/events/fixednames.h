/* The names of the event numbers that mean the same in every release. */
#ifndef LIBPMCLOG_EVENTS_FIXEDNAMES_H
#define LIBPMCLOG_EVENTS_FIXEDNAMES_H

#include "pmclog.h"

/* Whether the number is only a place in one release's table for one CPU. */
bool event_is_index(const struct pmclog_part *,
    const struct pmclog_record *allocation);

/* A name in static storage, or NULL. */
const char *fixed_event_name(const struct pmclog_part *,
    const struct pmclog_record *allocation);

#endif
