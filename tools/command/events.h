/* SPDX-License-Identifier: BSD-2-Clause */
/* The events that a command works on. Functions return sysexits(3) statuses. */
#pragma once

#include "libimage/profile/labels.h"
#include "libimage/select/selection.h"

#include "input.h"

/*
 * Sets `*marked`, to free: an event's index -> whether `words` has its name or
 * number.
 */
int events_select(const struct input *input, const struct words *words,
    bool **marked);

/* Prints the events with their samples, as details of a note. */
void events_list(const struct input *input);

/* The events that have selected samples, most first. */
struct ranking {
	const struct pmclog_event *first[SERIES_MAX];
	size_t count; /* which may be more than are kept */
};

/* A single candidate is not counted, which saves a pass over the log. */
int events_rank(struct ranking *ranking, const struct input *input,
    const struct selection *selection, unsigned jobs);

/* Says why a ranking is empty. */
int events_fail_for_none(const struct input *input,
    const struct selection *selection, const struct options *options);
