/*
 * Threads skim the file ahead of the first pass, for stretches of plain samples
 * that it may take whole. They cannot know where records start, so they guess.
 * The pass takes only a stretch that starts just where it stands, and reads all
 * else itself. So a wrong guess, or a failure, costs nothing but time.
 */
#ifndef LIBPMCLOG_FILE_PRESCAN_H
#define LIBPMCLOG_FILE_PRESCAN_H

#include "pmclog.h"

#define SKIM_SEGMENTS 32

/* The most bytes in a stretch. */
#define SKIM_WINDOW ((size_t)128 * 1024)

struct pmcid_count {
	uint32_t pmcid, samples;
};

/* Plain samples, after each of which stands the first word of a sample. */
struct stretch {
	uint64_t offset;
	uint64_t earliest, latest;
	uint32_t size;
	bool has_whole_stamps; /* one of ABI 3 has; see part.h */
	uint32_t count;
	struct pmcid_count *counts; /* a pmcid may come more than once */
};

/* What one thread has found, in order. */
struct segment {
	struct stretch *stretches;
	size_t count, next;
};

/* All zero has skimmed nothing. */
struct skim {
	struct pmclog_bytes log;
	struct pmclog_format format;
	uint64_t start, end;
	struct segment segments[SKIM_SEGMENTS];
	size_t next;
};

/*
 * Forgets the old stretches, and skims some megabytes from an offset on. What
 * it finds does not depend on the threads, which are as for parallel_for().
 */
void skim_from(struct skim *skim, struct pmclog_bytes log,
    struct pmclog_format format, uint64_t offset, unsigned threads);

/* The first stretch at or past an offset, or NULL. Offsets must not fall. */
const struct stretch *skim_next(struct skim *skim, uint64_t offset);

void skim_release(struct skim *skim);

#endif
