/* SPDX-License-Identifier: BSD-2-Clause */
/* Recognizes the samples of the kernel's idle threads. */
#pragma once

#include "pmcimage.h"

bool is_idle_process(const struct pmclog_record *sample, const char *name);
bool is_idle_function(const char *name); /* of the kernel itself */

/* One thread's cache: place -> whether it is idle. All zero is empty. */
struct idle_cache {
	struct idle_place {
		const struct pmcimage *image;
		uint64_t vaddr;
		bool is_idle;
	} places[1024];
};

/*
 * Whether a chain of depth places, leaf first, is under the kernel's idle
 * functions. Returns 1 or 0, or -1 if out of memory.
 */
int chain_is_idle(struct idle_cache *cache, const struct pmcimage_place *places,
    size_t depth);

#define NO_IDLE_PID INT32_MAX

/* The pid of the idle process in each part of log, to free; or NULL. */
int32_t *idle_pids_find(const struct pmclog_file *log);
