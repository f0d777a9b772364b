/*
 * Threads scan the file ahead of the first pass, for runs of plain samples that
 * the pass can accept without parsing. They must guess where records start. The
 * pass accepts only a run that starts at its own offset, and parses everything
 * else, so a wrong guess or a failure costs only time.
 */
#ifndef LIBPMCLOG_FILE_PRESCAN_H
#define LIBPMCLOG_FILE_PRESCAN_H

#include "pmclog.h"

#define SKIM_SEGMENTS 32

/* The maximum bytes in a run. */
#define SKIM_WINDOW ((size_t)128 * 1024)

struct pmcid_count {
	uint32_t pmcid, samples;
};

/* Consecutive plain samples, each followed by the first word of a sample. */
struct stretch {
	uint64_t offset;
	uint64_t earliest, latest;
	uint32_t size;
	bool has_whole_stamps; /* for ABI 3; see part.h */
	uint32_t count;
	struct pmcid_count *counts; /* a pmcid may come more than once */
};

/* What one thread has found, in order. */
struct segment {
	struct stretch *stretches;
	size_t count, next;
};

/* All zero has scanned nothing. */
struct skim {
	struct pmclog_bytes log;
	struct pmclog_format format;
	uint64_t start, end;
	struct segment segments[SKIM_SEGMENTS];
	size_t next;
};

/*
 * Drops the old runs, and scans some megabytes from `offset` on. The result
 * does not depend on `threads`, which is as for parallel_for().
 */
void skim_from(struct skim *skim, struct pmclog_bytes log,
    struct pmclog_format format, uint64_t offset, unsigned threads);

/* The first run at or after `offset`, or NULL. Offsets must not decrease. */
const struct stretch *skim_next(struct skim *skim, uint64_t offset);

void skim_release(struct skim *skim);

#endif
