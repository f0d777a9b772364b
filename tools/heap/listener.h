/* The recorder's socket, at which probes call. */
#ifndef TOOLS_HEAP_LISTENER_H
#define TOOLS_HEAP_LISTENER_H

#include "compat/peer.h"
#include "tools/probe/protocol.h"

/* A descriptor that it lacks is -1. */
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
	bool has_overflowed; /* so some could not call */
};

/* Returns an exit status. Close it either way. */
int door_open(struct door *door);

/*
 * Gives each who has said hello to take, in the order of their coming. It sets
 * the descriptors that it keeps to -1. Only root hears other users. Fails for
 * want of memory.
 */
bool door_answer(struct door *door,
    void (*take)(void *context, struct visitor *), void *context);

void door_close(struct door *door);

#endif
