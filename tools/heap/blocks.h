/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Logs the sampled blocks of one process: when allocated, and at the end again
 * if they are still live, and if they were live when the most was.
 */
#pragma once

#include "tools/record/log_writer.h"

#include "heap_stats.h"
#include "shm_reader.h"

/* Set the first four members, and zero the rest. */
struct blocks {
	struct log_writer *writer;
	struct heap_stats *stats;
	const struct shm_reader *reader;
	int32_t pid;
	struct live_block *kept; /* by live slot */
	uint64_t added;		 /* blocks, which are numbered from 1 */
	uint64_t samples;	 /* of those that are kept */
	struct {
		uint64_t samples;
		uint64_t block;		  /* whose allocation reached it */
		struct live_block *freed; /* a list of those that were in it */
	} peak;
	/* The probe's count, and `added`, when the slots were last checked. */
	uint32_t lost_frees;
	uint64_t checked;
};

/* Logs the counters, and their unit. */
void blocks_describe(struct log_writer *writer, uint64_t time,
    struct probe_terms terms);

/* Logs the allocation in `message`. Returns the number of samples. */
uint64_t blocks_add(struct blocks *blocks, const struct message *message);

/* Notes that the block in `slot` has been freed. */
void blocks_free(struct blocks *blocks, uint32_t slot);

/* Logs that samples are lost. */
void blocks_drop(struct heap_stats *stats, struct log_writer *writer,
    uint64_t time, uint64_t count);

/* Logs the live blocks and the peak's, at the times of their allocation. */
void blocks_finish(struct blocks *blocks);
