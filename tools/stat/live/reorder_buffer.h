/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Splits one endless log into short, complete logs. Each has the new samples,
 * and the history that they may need. Records arrive out of order, so a sample
 * can wait here for the start of its process.
 */
#pragma once

#include "libimage/history/history.h"
#include "libpmclog/support/queue.h"
#include "libpmclog/support/table.h"
#include "tools/formats/outbuf.h"

/* This many of the newest history records are always kept. */
#define REORDER_RECENT 32768

/* All zero is an empty buffer. */
struct reorder_buffer {
	struct history history; /* in order of arrival */
	size_t written;		/* its first entries were in the last log too */
	struct queue pending;	/* each sample, after its pending_record */
	size_t sample_bytes;
	struct table exits; /* pid with mappings -> the time of its exit */
};

/*
 * Adds `record`, which came at `arrival`, in seconds. The first record must
 * start a log, and no other may. Returns false if out of memory.
 */
bool reorder_buffer_add(struct reorder_buffer *buffer,
    const struct pmclog_record *record, const struct pmclog_part *part,
    double arrival);

/*
 * Writes a log to `out`, and drops its samples from the buffer. Samples that
 * came by `deadline` wait no longer. The log's history is new from *new_offset
 * on. Returns false if out of memory.
 */
bool reorder_buffer_write(struct reorder_buffer *buffer, double deadline,
    struct outbuf *out, uint64_t *new_offset);

/* Leaves an empty buffer. */
void reorder_buffer_release(struct reorder_buffer *buffer);
