/* What one worker of the counting pass learns about the capture. */
#ifndef LIBIMAGE_PROFILE_CAPTURECOUNT_H
#define LIBIMAGE_PROFILE_CAPTURECOUNT_H

#include "capture.h"
#include "chain.h"
#include "libimage/select/idle.h"

/* All zero is an empty one. */
struct capture_count {
	const struct pmclog_file *log;
	const struct chain_rules *rules;
	const int32_t *idle_pids;	 /* of each part */
	struct counter_counts *counters; /* by index */
	struct idle_memo *memo;
	struct capture capture;
};

/* Those that return a bool fail only when memory runs out. */

/* idle_pids is from idle_pids_find(). All three must outlast the counting. */
bool capture_count_start(struct capture_count *count,
    const struct pmclog_file *log, const struct chain_rules *rules,
    const int32_t *idle_pids);

/* Call it for every record, selected or not. */
bool capture_count_record(struct capture_count *count,
    const struct pmclog_record *record);

/*
 * Call it next for a selected sample. Returns its chain, with all its addresses
 * whatever depth the rules ask for.
 */
struct chain capture_count_sample(struct capture_count *count,
    const struct pmclog_record *sample);

/* Takes what chain_locate() gave for such a chain, which has so many samples.
 */
bool capture_count_chain(struct capture_count *count, const struct chain *chain,
    const struct pmcimage_place *places, size_t depth, uint64_t samples);

/* Adds what was counted to capture. */
bool capture_count_finish(struct capture_count *count, struct capture *capture);

void capture_count_release(struct capture_count *count);

#endif
