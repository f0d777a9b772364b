/*
 * The processes whose probes report, each from its hello to its exit or exec.
 */
#ifndef TOOLS_HEAP_CLIENTS_H
#define TOOLS_HEAP_CLIENTS_H

#include "tools/record/targets.h"

#include "blocks.h"
#include "heap_stats.h"
#include "listener.h"

struct guest {
	int32_t pid;
	int socket; /* if it was asked for; its closing tells the probe */
	int map;    /* or -1 */
	struct inbox inbox;
	struct task *task;
	struct blocks blocks;
	uint64_t time;	   /* of its last record */
	uint64_t received; /* samples */
	uint64_t dropped;  /* that the log has */
	UT_hash_handle hh;
};

/* Start one with the first three. */
struct guests {
	struct tasks *tasks;
	struct harvest *harvest;
	struct probe_terms terms;
	struct guest *all;
};

struct guest *guests_find(const struct guests *guests, int32_t pid);

/* Takes the descriptors that it keeps. Returns an errno value. */
int guests_admit(struct guests *guests, struct visitor *visitor,
    bool keeps_socket);

/* How soon to look again. */
enum traffic {
	TRAFFIC_LIGHT,
	TRAFFIC_HEAVY,
	TRAFFIC_WAITING /* more is ready */
};

/* Logs what they have sent, or a good part of it. */
enum traffic guests_hear(struct guests *guests);

/* Finishes with those that have exited, execed or left. */
void guests_review(struct guests *guests);

/* Tells all to stop, and if they were asked for, gives them a moment to. */
void guests_dismiss(struct guests *guests);

/* Logs the rest, and what is still live. */
void guests_finish(struct guests *guests);

#endif
