/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The kernel's buffers: for each CPU, one of samples and one of sideband
 * records about processes, so that a flood of samples never costs a mapping.
 */
#pragma once

#include <poll.h>

#include "compat/host.h"
#include "libpmclog/support/cursor.h"

#include "events.h"

/* Our own record type: from its time on, sideband records may be missing. */
#define RECORD_GAP UINT32_MAX

/* A copy of a record. A sample's ends with the valid bytes of its stack. */
struct perf_record {
	struct perf_event_header *header; /* to free */
	uint64_t time;
	uint64_t serial; /* in the order of copying */
	unsigned cpu;
	bool is_sideband;
};

static inline struct cursor
perf_record_body(const struct perf_record *record)
{
	return (cursor_on(record->header + 1,
	    record->header->size - sizeof(*record->header),
	    !HOST_IS_LITTLE_ENDIAN));
}

/* All zero is none. */
struct perf_records {
	struct perf_record *all;
	size_t count, room;
	size_t bytes; /* that they take */
};

/* All zero is none. */
struct buffers {
	unsigned cpus;
	size_t size; /* of each buffer of samples */
	struct buffer *all;
	struct pollfd *sources; /* one for each, and one more */
	uint64_t copied;	/* records */
};

/*
 * Maps buffers that hold `wanted` bytes of samples, or as many as may be
 * locked. Returns a sysexits(3) status. Release `buffers` in any case.
 */
int buffers_map(struct buffers *buffers, uint64_t wanted);

/* What an event's output is to be set to. */
int buffers_fd(const struct buffers *buffers, unsigned cpu, bool is_sideband);

/* Waits until a buffer fills. Returns false once `fd` can be read. */
bool buffers_wait(struct buffers *buffers, int fd);

/* Moves their records to `records`. Fails if out of memory. */
bool buffers_drain(struct buffers *buffers, struct perf_records *records);

void buffers_release(struct buffers *buffers);
