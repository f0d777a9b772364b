/*
 * Logs the sampled blocks of one process: when allocated, and again if still
 * live at the end.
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

/* Set the first four members, and zero the rest. */
struct blocks {
	struct log_writer *writer;
	struct harvest *harvest;
	const struct inbox *inbox;
	int32_t pid;
	struct kept *kept; /* by live slot */
	size_t limit;	   /* past this, freed ones are dropped */
};

/* Logs the two counters, and their unit. */
void blocks_describe(struct log_writer *writer, uint64_t time,
    struct probe_terms terms);

/* Logs the allocation in `message`. Returns the number of samples. */
uint64_t blocks_take(struct blocks *blocks, const struct message *message);

/* Logs that samples are lost. */
void blocks_drop(struct harvest *harvest, struct log_writer *writer,
    uint64_t time, uint64_t count);

/* Logs the blocks that are still live, at the times of their allocation. */
void blocks_finish(struct blocks *blocks);

#endif
