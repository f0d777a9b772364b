/* SPDX-License-Identifier: BSD-2-Clause */
/* Accepts connections from probes, and reads their hellos. */
#pragma once

#include "compat/peer.h"
#include "tools/probe/protocol.h"

/* A missing descriptor is -1. */
struct connection {
	int socket, passed[PROBE_DESCRIPTORS];
	struct peer peer;
	struct probe_hello hello;
	double arrival;
};

struct listener {
	int fd;
	uint32_t token;
	struct connection *waiting; /* for their hellos */
	size_t count;
	bool has_overflowed; /* so some could not connect */
};

/* Returns a sysexits(3) status. Close `listener` either way. */
int listener_open(struct listener *listener);

/*
 * Calls `take` for each connection that has sent its hello, oldest first.
 * `take` sets the descriptors that it keeps to -1. Only root accepts other
 * users. Fails if out of memory.
 */
bool listener_accept(struct listener *listener,
    void (*take)(void *context, struct connection *), void *context);

void listener_close(struct listener *listener);
