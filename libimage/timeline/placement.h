/* SPDX-License-Identifier: BSD-2-Clause */
/* Where a log's records put their images, by the rules in docs/addresses.md. */
#pragma once

#include "libimage/image/space.h"

#include "bias_context.h"

/* Where i386 puts a PIE with ASLR off: up to FreeBSD 12.1, and in 13.2. */
#define I386_OLD_PIE_BIAS 0x1001000
#define I386_NEW_PIE_BIAS 0x2000

struct placement {
	struct pmcimage *image; /* NULL if out of memory */
	uint64_t bias;
	uint64_t page_size;
	/* All that is known of an image that was not found. */
	uint64_t start, reach;
};

struct exec_placement {
	struct placement all[2]; /* the program, and its rtld if it has one */
	size_t count;
	struct pmcimage *unlogged; /* the program, if its bias is not logged */
};

/*
 * An `inferred_bias` other than 0 is used for a program whose bias is not
 * logged.
 */
struct exec_placement place_exec(const struct bias_context *context,
    const struct pmclog_record *exec, uint64_t inferred_bias);

/* space is the process's just before the record. */
struct placement place_map_in(const struct bias_context *context,
    const struct pmclog_record *map_in, const struct pmcimage_space *space);

/* The mapping that `note` describes. Its image is NULL if out of memory. */
struct mapping place_noted(const struct bias_context *context,
    const struct pmclog_note *note);

/* The image that a note of an rtld places. */
struct placement place_noted_rtld(const struct bias_context *context,
    const struct pmclog_note *note);

/* The mappings of a placement. Returns false past the last one. */
bool placement_mapping(const struct placement *placement, size_t index,
    struct mapping *mapping);

/* The space with all of those mappings in it. */
const struct pmcimage_space *placement_apply(struct arena *arena,
    const struct pmcimage_space *space, const struct placement *placement);
