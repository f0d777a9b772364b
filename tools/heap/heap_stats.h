/* SPDX-License-Identifier: BSD-2-Clause */
/* What a recording of the heap has logged, and what it has missed. */
#pragma once

#include "tools/record/recording.h"

enum heap_event {
	HEAP_ALLOCATED,
	HEAP_LIVE,
	HEAP_PEAK,
	HEAP_EVENTS
};

struct heap_stats {
	uint64_t start;
	bool may_flush; /* the recording has begun */
	uint64_t samples[HEAP_EVENTS];
	uint64_t highest_peak; /* of one process, in samples */
	uint64_t dropped;
	uint64_t unwatched; /* samples with no free live slot */
	uint64_t admitted;  /* processes that were accepted */
	uint64_t failed;    /* processes that were not */
	int failure;	    /* the last one's errno value */
	uint64_t corrupt;   /* clients with corrupt shared memory */
	unsigned flaws;	    /* a set of enum probe_flaw */
};

/* Prints the closing summary. */
void heap_stats_report(const struct heap_stats *stats,
    const struct recording *recording, uint32_t rate);

/* Why a probe has not reported, from the errno value in its hello. */
const char *heap_stats_failure(int error);
