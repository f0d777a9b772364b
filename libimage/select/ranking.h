/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses among the events of a log. */
#pragma once

#include "selection.h"

/*
 * Sets marked[index] for the events that have `word` as their name, or else as
 * their name in any case, or else as their number. Returns false if none does.
 */
bool events_mark(const struct pmclog_file *log, const char *word, bool *marked);

/* The events that have selected samples, most first. */
struct ranking {
	const struct pmclog_event *first[SERIES_MAX];
	size_t count; /* which may be more than are kept */
};

/* A single candidate is not counted, which saves a pass over the log. */
struct pmclog_error events_rank(struct ranking *ranking,
    const struct pmclog_file *log, const struct selection *selection,
    unsigned jobs);
