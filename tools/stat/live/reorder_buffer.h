/*
 * Cuts one endless log into short ones that stand alone: each has new samples,
 * and the records about counters, processes and mappings that they may need.
 *
 * Records come out of order, so a sample of a process whose start has not yet
 * arrived can be made to wait. Those of dead processes are forgotten in time.
 */
#ifndef STAT_LIVE_REORDER_BUFFER_H
#define STAT_LIVE_REORDER_BUFFER_H

#include "held.h"
#include "libpmclog/support/table.h"

/* How many of the newest records that are not samples always stay. */
#define REORDER_RECENT 32768

/* All zero is an empty one. */
struct reorder_buffer {
	struct held *held;
	size_t count, room;
	size_t written; /* how many of them the last log had or passed over */
	uint8_t *bytes; /* of them all, in a row */
	size_t size, bytes_room;
	size_t sample_bytes;
	size_t survivors; /* of the last forgetting */
	bool in_file_order;
	struct table ends; /* of each pid with mappings: the time of its exit */
};

/*
 * The first record must start a log, and no other may. Times are in seconds.
 * Returns false when memory runs out.
 */
bool reorder_buffer_add(struct reorder_buffer *, const struct pmclog_record *,
    const struct pmclog_part *, double arrival);

struct cut {
	double overdue; /* samples that arrived until then wait no longer */
	void (*put)(void *context, const void *bytes, size_t size);
	void *context;
	uint64_t news; /* gets the offset of what no earlier log could have */
};

/* Gives a log to put, and drops its samples. It fails as above. */
bool reorder_buffer_cut(struct reorder_buffer *, struct cut *);

/* It leaves an empty one. */
void reorder_buffer_release(struct reorder_buffer *);

#endif
