/* Accepts connections from probes, and reads their hellos. */
#ifndef TOOLS_HEAP_LISTENER_H
#define TOOLS_HEAP_LISTENER_H

#include "compat/peer.h"
#include "tools/probe/protocol.h"

/* A missing descriptor is -1. */
struct visitor {
	int socket, passed[PROBE_DESCRIPTORS];
	struct peer peer;
	struct probe_hello hello;
	double arrival;
};

struct door {
	int fd;
	uint32_t token;
	struct visitor *waiting; /* for their hellos */
	size_t count;
	bool has_overflowed; /* so some could not connect */
};

/* Returns a sysexits(3) status. Close `listener` either way. */
int door_open(struct door *door);

/*
 * Calls `take` for each connection that has sent its hello, oldest first.
 * `take` sets the descriptors that it keeps to -1. Only root accepts other
 * users. Fails if out of memory.
 */
bool door_answer(struct door *door,
    void (*take)(void *context, struct visitor *), void *context);

void door_close(struct door *door);

#endif
