/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Tuples: the rows of a table that is grouped by several things, such as a CPU
 * and a function. Each is one more frame of the report, so that it is scored
 * and compared as any other.
 */
#pragma once

#include "libimage/profile/frames.h"

/* All zero is none. */
struct tuples {
	struct table keys; /* the frames of each */
	size_t width;	   /* frames in each */
	uint32_t first;	   /* the frame of the first */
};

/*
 * `frames` has `label_count` label frames, and then the others up to `end`.
 * Replaces them with a tuple for each of the others, or with one for the labels
 * if there is no other. Returns the new end, or NULL if out of memory.
 */
uint32_t *tuples_join(struct tuples *tuples, uint32_t *frames,
    size_t label_count, const uint32_t *end);

/* Appends the tuples to `frames`. Returns false if out of memory. */
bool tuples_add_frames(const struct tuples *tuples, struct frames *frames);

/* The frames of which the frame `index` consists, or NULL if it is no tuple. */
static inline const uint32_t *
tuple_parts(const struct tuples *tuples, uint32_t index)
{
	return (tuples->width == 0 || index < tuples->first ?
		NULL :
		table_key(&tuples->keys, index - tuples->first));
}
