/* SPDX-License-Identifier: BSD-2-Clause */
/* The address spaces that a pid had, in order. */
#pragma once

#include "libimage/image/space.h"
#include "libpmclog/support/numbering.h"

/* The runs of a timeline count from 1. */
#define NO_RUN 0

/*
 * A space, and the record from which it held. Versions ascend in time and
 * offset.
 */
struct version {
	struct pmclog_moment since;
	const struct pmcimage_space *space;
	uint32_t run;
	bool is_exec;
};

/* A pid of one part, through all its lives. The kernel is one too. */
struct process {
	const struct pmcimage_space *first; /* held from the beginning */
	struct version *versions;
	size_t version_count;

	/* For building only. */
	const struct pmcimage_space *used; /* all addresses ever mapped */
	uint32_t run;			   /* for its next versions */
	bool replaced; /* it has forked anew or exec'd since the start */
	bool exited;
};

/* All zero is empty. Every sample searches it, which uthash is too slow for. */
struct processes {
	struct numbering pids;
	struct process **all; /* by number */
};

static inline struct process *
process_find(const struct processes *processes, int32_t pid)
{
	uint32_t row = numbering_find(&processes->pids,
	    (struct numbering_key){ .narrow = pid });

	return (row == TABLE_NO_ROW ? NULL : processes->all[row]);
}

/* Adds the process if it is new. Returns NULL if out of memory. */
struct process *process_in(struct processes *processes, int32_t pid);

const struct pmcimage_space *process_last_space(const struct process *process);

/* Adds a version if `space` differs from the last. Fails if out of memory. */
bool process_change(struct process *process, struct pmclog_moment moment,
    const struct pmcimage_space *space, bool is_exec);

void processes_release(struct processes *processes);
