/*
 * The processes whose probes report, each from its hello until its exit or
 * exec.
 */
#ifndef TOOLS_HEAP_CLIENTS_H
#define TOOLS_HEAP_CLIENTS_H

#include "tools/record/targets.h"

#include "blocks.h"
#include "heap_stats.h"
#include "listener.h"

struct guest {
	int32_t pid;
	int socket; /* if attached; closing it stops the probe */
	int map;    /* or -1 */
	struct inbox inbox;
	struct task *task;
	struct blocks blocks;
	uint64_t time;	   /* of its last record */
	uint64_t received; /* samples */
	uint64_t dropped;  /* samples, as logged so far */
	UT_hash_handle hh;
};

/* Set the first three members, and zero the rest. */
struct guests {
	struct tasks *tasks;
	struct harvest *harvest;
	struct probe_terms terms;
	struct guest *all;
};

struct guest *guests_find(const struct guests *guests, int32_t pid);

/*
 * Adds a client, and takes over the descriptors it needs. Returns an errno
 * value.
 */
int guests_admit(struct guests *guests, struct visitor *visitor,
    bool keeps_socket);

/* How soon to poll again. */
enum traffic {
	TRAFFIC_LIGHT,
	TRAFFIC_HEAVY,
	TRAFFIC_WAITING /* more is ready */
};

/* Logs what the clients have sent, up to a limit. */
enum traffic guests_hear(struct guests *guests);

/* Finishes with the clients that have exited, exec'd or left. */
void guests_review(struct guests *guests);

/* Tells all clients to stop, and briefly waits for attached ones. */
void guests_dismiss(struct guests *guests);

/* Logs the rest, and what is still live. */
void guests_finish(struct guests *guests);

#endif
