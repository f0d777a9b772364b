/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The processes whose probes report, each from its hello until its exit or
 * exec.
 */
#pragma once

#include "tools/record/targets.h"

#include "blocks.h"
#include "heap_stats.h"
#include "listener.h"

struct client {
	int32_t pid;
	int socket; /* if attached; closing it stops the probe */
	int map;    /* or -1 */
	struct shm_reader reader;
	struct task *task;
	struct blocks blocks;
	uint64_t time;	   /* of its last record */
	uint64_t received; /* samples */
	uint64_t dropped;  /* samples, as logged so far */
	UT_hash_handle hh;
};

/* Set the first three members, and zero the rest. */
struct clients {
	struct tasks *tasks;
	struct heap_stats *stats;
	struct probe_terms terms;
	struct client *all;
};

struct client *clients_find(const struct clients *clients, int32_t pid);

/*
 * Adds a client, and takes over the descriptors it needs. Returns an errno
 * value.
 */
int clients_add(struct clients *clients, struct connection *connection,
    bool keeps_socket);

/* How soon to poll again. */
enum traffic {
	TRAFFIC_LIGHT,
	TRAFFIC_HEAVY,
	TRAFFIC_WAITING /* more is ready */
};

/* Logs what the clients have sent, up to a limit. */
enum traffic clients_read(struct clients *clients);

/* Finishes with the clients that have exited, exec'd or left. */
void clients_reap(struct clients *clients);

/* Tells all clients to stop, and briefly waits for attached ones. */
void clients_stop(struct clients *clients);

/* Logs the rest, and what is still live. */
void clients_finish(struct clients *clients);
