/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies the records of hwpmc to a log, and adds what the kernel leaves out:
 * the names of events, the builds of files, jails, exits and drops. It writes
 * each path as the host has it. pmckit-formats(5) describes the result.
 *
 * The recorder works in numbered rounds. Records are annotated a round or two
 * after they were logged.
 */
#pragma once

#include "tools/record/stats.h"

#include "process.h"
#include "record_queue.h"

/* How an event of the request is logged. */
struct annotated_event {
	char name[PMCLOG_NAME_MAX];    /* empty to keep that of the kernel */
	uint64_t rate;		       /* 0 to keep that of the kernel */
	uint64_t frequency;	       /* of a clock, or 0 */
	bool drops_user, drops_kernel; /* the samples of that mode */
	bool is_logged;
};

/* Set the members up to `counters`, and those that `processes` needs. */
struct annotator {
	struct process_table processes;
	struct record_stats stats; /* with the depth that chains are cut at */
	const char *architecture, *release;
	uint64_t tsc_freq; /* for a kernel that does not log it */
	struct annotated_event events[EVENTS_MAX];

	struct table counters; /* pmcid -> the index of its event */
};

/* Says that counter `pmcid` is of `event`. Fails if out of memory. */
bool annotator_add_counter(struct annotator *annotator, uint32_t pmcid,
    size_t event);

/* Logs the next record in order of time. The log writer keeps any error. */
void annotator_write(struct annotator *annotator,
    const struct queued_record *pending);

/* Logs that `count` samples were dropped before `time`. */
void annotator_log_drops(struct annotator *annotator, uint64_t time,
    uint64_t count);

void annotator_release(struct annotator *annotator);
