/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds what libpmc calls each event of a request, and at which rate it can be
 * sampled.
 */
#pragma once

#include "tools/hwpmc/annotator.h"

/* What libpmc is asked for. */
struct planned_event {
	const struct event_spec *spec;
	const char *name;
	uint64_t rate;
};

/*
 * Starts libpmc, and fills in `plans` and `logged` for each event of `request`.
 * It tries counters, so call it before hwpmc has a log. Returns a sysexits(3)
 * status.
 */
int events_plan(const struct record_request *request,
    struct planned_event *plans, struct annotated_event *logged);

/* As pmc_allocate(3), with the mode and the flags of the event. */
int event_allocate(const struct planned_event *plan, int cpu, uint32_t *pmcid);

/*
 * Explains that `plan` could not be allocated, by errno. Returns such a status.
 */
int event_fail(const struct planned_event *plan);

/* The value of a sysctl of type int, or `otherwise`. */
int setting_of(const char *name, int otherwise);
