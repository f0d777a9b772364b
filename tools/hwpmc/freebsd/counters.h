/*
 * The counters of a recording. The kernel releases them when the recorder ends,
 * however that happens. Calls return sysexits(3) statuses.
 */
#ifndef FREEBSD_COUNTERS_H
#define FREEBSD_COUNTERS_H

#include "tools/record/targets.h"

#include "events.h"

/* All zero is none. */
struct counter_set {
	struct counter {
		uint32_t pmcid;
		const struct event_spec *spec;
	} * all;
	size_t count;
	bool have_started; /* all of them; the kernel must not stop one twice */
};

/* Allocates those of `count` events, and makes them known to `annotator`. */
int counters_open(struct counter_set *counters,
    const struct planned_event *plans, size_t count,
    struct annotator *annotator);

/* Attaches the counters of processes to `targets`, and starts all. */
int counters_start(struct counter_set *counters, const struct targets *targets);

/* Stops and releases them. */
void counters_close(struct counter_set *counters);

#endif
