/* SPDX-License-Identifier: BSD-2-Clause */
/* How much of a log could be placed and named, over one profile or many. */
#pragma once

#include "libimage/profile/profile.h"

#include "image_list.h"

struct conversion_stats {
	uint64_t execs_with_file, execs_without;
	uint64_t samples; /* selected or not */
	uint64_t leaves_without_file;
	uint64_t leaves_in_jit_code;
	/* In a file, but in no symbol; callers, up to one in no image. */
	uint64_t unnamed_leaves, unnamed_callers;
};

void conversion_stats_add_samples(struct conversion_stats *conversion,
    const struct profile *profile);

/* Counts those from an offset on. Returns false if out of memory. */
bool conversion_stats_add_execs(struct conversion_stats *conversion,
    const struct pmclog_file *log, uint64_t offset,
    const struct image_list *image_list);
