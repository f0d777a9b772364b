/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The kernel's buffers: for each CPU, one of samples and one of sideband
 * records about processes, so that a flood of samples never costs a mapping.
 * Their records are queued, and delivered in order of time.
 */
#pragma once

#include <poll.h>

#include "events.h"

/* Our own record type: from its time on, sideband records may be missing. */
#define RECORD_GAP UINT32_MAX

struct queued {
	uint64_t time;
	size_t offset; /* in the queue's bytes */
	unsigned cpu;
	bool is_sideband;
};

/* All zero is none. */
struct buffers {
	unsigned cpus;
	struct buffer *all;
	struct pollfd *sources; /* one for each, and one more */
	struct queued *queue;
	size_t count, room;
	uint8_t *bytes;
	size_t size, bytes_room;
};

/* Returns a sysexits(3) status. Release `buffers` in any case. */
int buffers_map(struct buffers *buffers);

/* What an event's output is to be set to. */
int buffers_fd(const struct buffers *buffers, unsigned cpu, bool is_sideband);

/* Waits until a buffer fills or the descriptor can be read. */
void buffers_wait(struct buffers *buffers, int fd, int milliseconds);

/* Empties them into the queue. Fails if out of memory. */
bool buffers_drain(struct buffers *buffers);

/* Hands out the queued records up to a time. */
void buffers_deliver(struct buffers *buffers, uint64_t time,
    void (*take)(void *context, const struct perf_event_header *,
	const struct queued *),
    void *context);

void buffers_release(struct buffers *buffers);
