/* Events by pmcstat's names, and by perf's. */
#ifndef LINUX_EVENTNAMES_H
#define LINUX_EVENTNAMES_H

#include "events.h"

struct event_kind {
	uint32_t type;
	uint64_t config;
	unsigned rate;
	bool in_user,
	    in_kernel; /* as qualifiers ask; neither if there are none */
	const char *qualifiers; /* in the spec */
};

/* Returns an exit status. */
int event_kind_of(const char *spec, struct event_kind *);

#endif
