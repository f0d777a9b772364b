/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What is wrong with a capture. The recorder, pmclog-info and the views all
 * draw their conclusions here.
 */
#pragma once

#include "libimage/profile/capture.h"

/* In the order of a report. */
enum problem_kind {
	PROBLEM_NO_SAMPLES,
	PROBLEM_DROPPED,
	PROBLEM_NOT_CLOSED,
	PROBLEM_WILD_STAMPS,

	/* These six come from a capture's counts, so every view has them. */
	PROBLEM_BROKEN_STACKS,
	PROBLEM_UNMAPPED,
	PROBLEM_STACKS_CUT,
	PROBLEM_CHAINS_CUT,
	PROBLEM_SILENT_CPUS,
	PROBLEM_MOSTLY_IDLE,

	PROBLEM_SILENT_EVENT,
	PROBLEM_NO_CALLERS,
	PROBLEM_UNNAMED_EVENT,
	PROBLEM_NO_CLOCK_RATE
};

struct problem {
	enum problem_kind kind;
	enum recorder recorder;
	uint32_t part;
	char event[EVENT_NAME_SIZE]; /* empty if it is of the whole part */
	uint32_t event_index;
	uint64_t count, whole; /* of samples, records or CPUs */
	uint32_t *cpus;	       /* the silent ones, in order */
	uint32_t depth;	       /* at which chains are cut */
	const char *path;      /* where most stacks break, or NULL */
	size_t logs;	       /* that have it; it describes the worst */
};

/* All zero is an empty list. */
struct problems {
	struct problem *all;
	size_t count;
	size_t logs; /* that were examined */
};

/* The kinds that a part's records show without its samples, in order. */
#define PART_PROBLEM_KINDS 4
extern const enum problem_kind part_problem_kinds[PART_PROBLEM_KINDS];

/*
 * Whether `part`, which has so many `wild` stamps, has a problem of
 * problem->kind, one of those. It sets the problem's count.
 */
bool part_has_problem(const struct pmclog_part *part, uint64_t wild,
    struct problem *problem);

/* The functions below that return a bool fail if out of memory. */

/* Appends `problem`, of this `kind`, if `is_so`. */
bool problems_add_if(struct problems *problems, bool is_so,
    enum problem_kind kind, struct problem problem);

/* Appends the problems that `capture` shows. */
bool problems_find(struct problems *problems, const struct capture *capture);

/* Sorts by part, and then as a report lists them. */
void problems_sort(struct problems *problems);

/* As problems_find(), but lists each kind once per event for all logs. */
bool problems_add_capture(struct problems *problems,
    const struct capture *capture);

void problems_release(struct problems *problems);
