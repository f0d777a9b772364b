/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An extract of a log: the selected samples, and the other records that they
 * need in order to mean what they meant in the whole.
 */
#pragma once

#include "selection.h"

/* It points to the selection, which must outlive it. */
struct extract {
	const struct selection *selection;
	bool is_whole;
	uint64_t *samples;  /* of each event */
	struct table needs; /* the counters, processes and threads to keep */
	bool keeps_all_else;
};

/* An extract that drops only samples. It has no counts, and needs no pass. */
static inline struct extract
extract_of_samples(const struct selection *selection)
{
	return ((struct extract){ .selection = selection,
	    .is_whole = selection_includes_all(selection),
	    .keeps_all_else = true });
}

/*
 * Reads `log`, unless all is selected. Release `extract` even after an error.
 */
struct pmclog_error extract_find(struct extract *extract,
    const struct pmclog_file *log, const struct selection *selection,
    unsigned jobs);

bool extract_has(const struct extract *extract,
    const struct pmclog_record *record);

void extract_release(struct extract *extract);
