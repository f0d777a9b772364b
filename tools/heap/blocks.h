/*
 * Logs the sampled blocks of one process: as they come, and again if they stay.
 */
#ifndef HEAP_BLOCKS_H
#define HEAP_BLOCKS_H

#include "tools/record/log_writer.h"

#include "heap_stats.h"
#include "shm_reader.h"

enum heap_event {
	HEAP_ALLOCATED,
	HEAP_LIVE
};

/* Start one with the first four. */
struct blocks {
	struct log_writer *writer;
	struct harvest *harvest;
	const struct inbox *inbox;
	int32_t pid;
	struct kept *kept; /* by seat */
	size_t limit;	   /* past which the freed ones go */
};

/* Puts the two counters, and their unit. */
void blocks_describe(struct log_writer *writer, uint64_t time,
    struct probe_terms terms);

/* Returns how many samples it has logged. */
uint64_t blocks_take(struct blocks *blocks, const struct message *message);

/* Logs that samples are lost. */
void blocks_drop(struct harvest *harvest, struct log_writer *writer,
    uint64_t time, uint64_t count);

/* Logs those that are still seated, at the times of their allocation. */
void blocks_finish(struct blocks *blocks);

#endif
