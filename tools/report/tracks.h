/* SPDX-License-Identifier: BSD-2-Clause */
/* The samples of a report one by one: for each thread, in order of time. */
#pragma once

#include "report.h"

#define TRACK_LABELS (BY_PROCESS | BY_PID | BY_THREAD | BY_TID)

struct tick {
	double seconds; /* since its log began */
	uint64_t weight;
	uint32_t stack, track;
};

struct track {
	uint32_t run; /* tells logs and their parts apart, from 0 */
	const struct labels *labels; /* of its last sample */
	double seconds;		     /* of that */
	const struct tick *ticks;
	size_t count;
};

struct tracks {
	struct track *all; /* by run, pid and tid */
	size_t count;
	struct tick *ticks;
	size_t tick_count;
	uint32_t runs;
};

/*
 * Replays the report's profiles, which must have TRACK_LABELS. After an error,
 * `*failed` is the index of the profile. Release `tracks` either way.
 */
struct pmclog_error tracks_find(struct tracks *tracks,
    const struct report *report, struct stack_maker maker, size_t *failed);
void tracks_release(struct tracks *tracks);

/* The median of the times from one sample of a thread to its next, or 0. */
double tracks_interval(const struct tracks *tracks);
