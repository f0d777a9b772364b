/* Events by pmcstat's names, and by perf's. */
#ifndef LINUX_EVENTNAMES_H
#define LINUX_EVENTNAMES_H

#include "events.h"

struct event_kind {
	uint32_t type;
	uint64_t config;
	unsigned rate;
};

/* The name with that index, or NULL past the last one. */
const char *event_name_at(size_t index);

/* Returns a sysexits(3) status. */
int event_kind_of(const char *name, struct event_kind *kind);

#endif
