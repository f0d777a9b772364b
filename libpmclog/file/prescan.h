/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Threads scan the file ahead of the first pass, for runs of plain samples that
 * the pass can accept without parsing. They must guess where records start. The
 * pass accepts only a run that starts at its own offset, and parses everything
 * else, so a wrong guess or a failure costs only time.
 */
#pragma once

#include "pmclog.h"

#define PRESCAN_SEGMENTS 32

/* The maximum bytes in a run. */
#define PRESCAN_WINDOW ((size_t)128 * 1024)

struct pmcid_count {
	uint32_t pmcid, samples;
};

/* Consecutive plain samples, each followed by the first word of a sample. */
struct sample_run {
	uint64_t offset;
	uint64_t earliest, latest;
	uint32_t size;
	bool has_whole_stamps; /* for ABI 3; see part.h */
	uint32_t count;
	struct pmcid_count *counts; /* a pmcid may come more than once */
};

/* What one thread has found, in order. */
struct prescan_segment {
	struct sample_run *runs;
	size_t count, next;
};

/* All zero has scanned nothing. */
struct prescan {
	struct pmclog_bytes log;
	struct pmclog_format format;
	uint64_t start, end;
	struct prescan_segment segments[PRESCAN_SEGMENTS];
	size_t next;
};

/*
 * Drops the old runs, and scans some megabytes from `offset` on. The result
 * does not depend on `threads`, which is as for parallel_for().
 */
void prescan_from(struct prescan *prescan, struct pmclog_bytes log,
    struct pmclog_format format, uint64_t offset, unsigned threads);

/* The first run at or after `offset`, or NULL. Offsets must not decrease. */
const struct sample_run *prescan_next(struct prescan *prescan, uint64_t offset);

void prescan_release(struct prescan *prescan);
