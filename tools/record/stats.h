/* SPDX-License-Identifier: BSD-2-Clause */
/* What a recording of the CPU has logged, for the closing summary. */
#pragma once

#include "libimage/profile/capture.h"

#include "recording.h"

/*
 * Set `recorder` and `depth`, and zero the rest. Functions fail if out of
 * memory.
 */
struct record_stats {
	enum recorder recorder;
	unsigned depth; /* at which chains are cut */
	uint64_t samples, lost;
	struct {
		char name[EVENT_NAME_SIZE];
		struct event_counts counts;
	} events[EVENTS_MAX]; /* in the order of the request */
	uint64_t worst_count; /* of the broken stacks, in one file */
	char worst_path[LOG_WRITER_PATH_MAX];
};

/* Says that `event` samples the whole system on `cpu`. */
bool stats_add_cpu(struct record_stats *stats, size_t event, uint32_t cpu);

bool stats_count_sample(struct record_stats *stats, size_t event, uint32_t cpu,
    uint32_t depth, bool is_idle);

/*
 * Counts the user frames of a sample. Their leaf is in `leaf`, or in no file.
 */
void stats_count_user_stack(struct record_stats *stats, size_t event,
    struct binary *leaf, bool has_caller);

/* Counts a sample whose chain ends in PMCLOG_PC_CUT, short of the depth limit.
 */
static inline void
stats_count_cut_stack(struct record_stats *stats, size_t event)
{
	stats->events[event].counts.totals.cut++;
}

/*
 * Prints what was written, and warns of its problems. `remedy` is the remedy
 * for drops.
 */
void stats_report(const struct record_stats *stats,
    const struct recording *recording, double seconds, const char *remedy);

void stats_release(struct record_stats *stats);

/*
 * Says which event is sampled and how often, unless the user has named that
 * very one. `frequency` is as for spec_rate().
 */
void announce_event(const struct event_spec *spec, const char *name,
    uint64_t rate, uint64_t frequency, bool lacks_cycles);
