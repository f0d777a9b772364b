/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The newest part of an endless input, within a length of time and a size. Logs
 * that follow each other in it are laid end to end.
 */
#pragma once

#include "tools/cli/options.h"

#include "log_ring.h"

#define RING_SIZE_MIN ((uint64_t)16 << 10)

/* Set the first three members, and zero the rest. */
struct ring {
	struct offset_in_time keep; /* with no text, the size alone counts */
	uint64_t size;
	uint64_t tsc_freq; /* for logs that have none */
	struct log_ring *first, *last;
	struct stamp_queue stamps; /* holds records on their way to last */
	bool lacked_rate; /* a log had no clock rate, which keep needs */
};

/* The first record must start a log. Fails if out of memory. */
bool ring_add(struct ring *ring, const struct pmclog_record *record,
    const struct pmclog_part *part);

/*
 * After the last record: adds those that wait, and drops all that is past the
 * limits. Returns false if out of memory.
 */
bool ring_finish(struct ring *ring);

void ring_release(struct ring *ring);
