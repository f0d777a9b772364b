/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Holds the kernel's records until they can be given in order of time. Each CPU
 * has its own buffer, so they do not arrive in that order.
 */
#pragma once

#include "process.h"

/* A record that owns what it points to, but for the payloads of a sample. */
struct queued_record {
	struct pmclog_record record;
	struct process_state *state; /* when the record arrived, or NULL */
	uint64_t storage[];
};

/* All zero is an empty one. */
struct record_queue {
	struct queued_record **all;
	size_t count, room;
};

/* Copies `record`, and `state` unless it is NULL. Fails if out of memory. */
bool record_queue_add(struct record_queue *buffer,
    const struct pmclog_record *record, const struct process_state *state);

/* Moves all records of `from` to `buffer`. Fails likewise. */
bool record_queue_move(struct record_queue *buffer, struct record_queue *from);

/*
 * Passes to `take`, and removes, the records stamped up to `horizon.time`. So
 * that a CPU with a fast clock holds nothing back, it does the same with those
 * before `horizon.offset` in the log.
 */
void record_queue_deliver(struct record_queue *buffer,
    struct pmclog_moment horizon,
    void (*take)(void *context, const struct queued_record *pending),
    void *context);

void record_queue_release(struct record_queue *buffer);
