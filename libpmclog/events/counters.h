/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The counters of a file and the events that they count. Records fill the table
 * in file order; once it is finished it is read-only.
 */
#pragma once

#include "events.h"

struct allocation;
struct slot;

/* All zero is an empty table. */
struct counters {
	struct slot *slots; /* one for each pmcid of each part */
	struct slot *recent;
	size_t count; /* of slots and of allocations beyond their first */
	struct events events;
	struct allocation **in_order; /* once the table is finished */
	size_t allocation_count;
	/* A pmcid served two events, so samples must be counted by time. */
	bool needs_recount;
	/*
	 * From the last note of an event, for the allocation that follows it.
	 */
	uint64_t noted_key;
	char noted_name[PMCLOG_NAME_MAX + 1];
};

/* If `note` names an event, keeps that for the next allocation in `part`. */
void counters_add_note(struct counters *table, uint32_t part,
    const struct pmclog_note *note);

/* These fail only if out of memory. */
const struct pmclog_counter *counters_allocate(struct counters *table,
    const struct pmclog_part *part, const struct pmclog_record *allocation);
bool counters_note_samples(struct counters *table, uint32_t part,
    uint32_t pmcid, uint32_t samples);

/*
 * Invents the counters that have samples but no allocation, and sums each
 * event's samples. If needs_recount, call counters_recount() for each sample
 * instead.
 */
bool counters_finish(struct counters *table, const struct pmclog_part *parts);
void counters_recount(struct counters *table,
    const struct pmclog_counter *counter);

/* Of a finished table. NULL past the last one. */
const struct pmclog_counter *counters_at(const struct counters *table,
    size_t index);

/*
 * The counter of a record's pmcid, or NULL. `*is_only` says whether the pmcid
 * has no other.
 */
const struct pmclog_counter *counters_find(const struct counters *table,
    const struct pmclog_part *part, const struct pmclog_record *record,
    bool *is_only);

void counters_release(struct counters *table);
