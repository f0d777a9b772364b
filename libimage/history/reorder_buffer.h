/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Splits one endless log into short, complete logs. Each has the new samples,
 * and the history that they may need. Records arrive out of order, so a sample
 * can wait here: for the start of its process, or for earlier samples.
 */
#pragma once

#include "libpmclog/support/queue.h"
#include "libpmclog/support/table.h"

#include "history.h"

/* This many of the newest history records are always kept. */
#define REORDER_RECENT 32768

/* All zero is an empty buffer. */
struct reorder_buffer {
	struct pmclog_format format;
	struct queue start;	/* the log's header and its first record */
	struct history history; /* in order of arrival */
	size_t written;		/* its first entries were in the last log too */
	struct queue pending;	/* each sample, after its pending_record */
	size_t sample_bytes;
	size_t history_bytes; /* added since the last cut */
	struct table exits;   /* pid with mappings -> the time of its exit */
	struct queue log;     /* the bytes of the last cut */
	uint64_t new_offset;  /* there, of the history that is new */

	/* For cuts in order of time. */
	uint64_t cut_time;  /* of the latest sample in the last log */
	uint64_t forgotten; /* earlier samples could get wrong names */
};

/*
 * Adds `record`, which came at `arrival`, in seconds. The first record must
 * start a log, and no other may. Returns false if out of memory.
 */
bool reorder_buffer_add(struct reorder_buffer *buffer,
    const struct pmclog_record *record, const struct pmclog_part *part,
    double arrival);

/*
 * Returns a log of the samples whose process is known, and of those that came
 * by `deadline`, and drops them from the buffer. Close the log before the next
 * cut, or the release. Returns NULL with `error` set.
 */
struct pmclog_file *reorder_buffer_cut(struct reorder_buffer *buffer,
    double deadline, struct pmclog_error *error);

/*
 * As above, for the samples that came by `deadline` or in the first `bytes` of
 * those that wait, and all that are not later than one of them. It also keeps
 * the history of living processes small, and so may advance `forgotten`.
 */
struct pmclog_file *reorder_buffer_cut_in_order(struct reorder_buffer *buffer,
    double deadline, size_t bytes, struct pmclog_error *error);

/* When the sample that has waited longest came, or INFINITY if none waits. */
double reorder_buffer_first_arrival(const struct reorder_buffer *buffer);

/* Leaves an empty buffer. */
void reorder_buffer_release(struct reorder_buffer *buffer);
