/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Copies the files that were sampled into the user's cache. A helper process
 * does that with the rights of the user who will read the log, so that sampling
 * never waits for a disk, and sudo gives that user no file of root's.
 */
#pragma once

#include "libimage/sysroot/cachedir.h"
#include "tools/record/regions.h"

/* In bytes. */
/* All zero caches nothing. */
struct cache {
	pid_t helper;
	int requests; /* the pipe to it */
};

/*
 * Forks the helper, which keeps the cache within `limit` bytes. Call it before
 * any thread starts or any file is opened. Returns a sysexits(3) status.
 */
int cache_start(struct cache *cache, uint64_t limit,
    const struct caller *caller);

/*
 * Queues for copying each file of `regions` that holds one of the `depth`
 * `pcs`, with its debug file. Each file is queued once.
 */
void cache_add_chain(struct cache *cache, const struct regions *regions,
    const pmclog_word *pcs, size_t depth);

/* Waits until all is copied. */
void cache_finish(struct cache *cache);
