/* SPDX-License-Identifier: BSD-2-Clause */
/* What the two halves of an annotated function share. */
#pragma once

#include "tools/formats/text/sections.h"

#include "sources.h"

struct annotation {
	const struct columns *columns;
	const struct frames *frames;
	const struct match *subject;
	struct sources sources;
	bool is_blank[2]; /* that side of a comparison ran another build */
	/* For scores_count(). All are NOT_SCORED between uses. */
	uint32_t *numbers;
	/* The frames of the function that are in some stack, in any order. */
	const struct frame **sampled;
	size_t count;
};

/* Returns false if out of memory. */
bool annotate_code(struct annotation *annotation);

static inline uint32_t *
number_of(const struct annotation *annotation, const struct frame *frame)
{
	return (&annotation->numbers[frame - annotation->frames->all]);
}

/*
 * Returns `count` scores by the numbers that were set, and clears those. The
 * base's follow. To free, or NULL.
 */
struct score *annotation_scores(struct annotation *annotation, size_t count);

/* Writes the row that stands for omitted lines. */
void annotation_put_gap(const struct annotation *annotation);
