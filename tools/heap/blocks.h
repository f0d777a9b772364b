/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Logs the sampled blocks of one process: when allocated, and again if still
 * live at the end.
 */
#pragma once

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
	struct heap_stats *stats;
	const struct shm_reader *reader;
	int32_t pid;
	struct live_block *kept; /* by live slot */
	size_t limit;		 /* past this, freed ones are dropped */
};

/* Logs the two counters, and their unit. */
void blocks_describe(struct log_writer *writer, uint64_t time,
    struct probe_terms terms);

/* Logs the allocation in `message`. Returns the number of samples. */
uint64_t blocks_add(struct blocks *blocks, const struct message *message);

/* Logs that samples are lost. */
void blocks_drop(struct heap_stats *stats, struct log_writer *writer,
    uint64_t time, uint64_t count);

/* Logs the blocks that are still live, at the times of their allocation. */
void blocks_finish(struct blocks *blocks);
