/*
 * Holds the kernel's records until they can be given in order of time. Each CPU
 * has its own buffer, so they do not arrive in that order.
 */
#ifndef TOOLS_HWPMC_RECORD_QUEUE_H
#define TOOLS_HWPMC_RECORD_QUEUE_H

#include "inspector.h"

/* A record that owns what it points to, but for the payloads of a sample. */
struct pending_record {
	struct pmclog_record record;
	struct process_state *state; /* when the record arrived, or NULL */
	uint64_t storage[];
};

/* All zero is an empty one. */
struct reorder_buffer {
	struct pending_record **all;
	size_t count, room;
};

/* Copies `record`, and `state` unless it is NULL. Fails when memory runs out.
 */
bool reorder_add(struct reorder_buffer *buffer,
    const struct pmclog_record *record, const struct process_state *state);

/* Moves all records of `from` to `buffer`. Fails likewise. */
bool reorder_move(struct reorder_buffer *buffer, struct reorder_buffer *from);

/*
 * Gives `take` the records that are stamped up to `horizon.time`, and removes
 * them. So that a CPU with a fast clock holds nothing back, it does the same
 * with those that lie before `horizon.offset` in the log.
 */
void reorder_deliver(struct reorder_buffer *buffer,
    struct pmclog_moment horizon,
    void (*take)(void *context, const struct pending_record *pending),
    void *context);

void reorder_release(struct reorder_buffer *buffer);

#endif
