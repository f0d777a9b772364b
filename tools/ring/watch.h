/* Keeps an input in a ring, and writes that when it is asked to. */
#ifndef RING_WATCH_H
#define RING_WATCH_H

#include "tools/cli/options.h"

struct ring_request {
	struct options options;
	struct offset_in_time keep;
	uint64_t size; /* 0 if it was not given */
	double after;  /* seconds */
};

/* Returns an exit status. */
int ring_watch(const char *log, const struct ring_request *request);

#endif
