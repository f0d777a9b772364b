/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The images whose functions cannot be matched across a comparison, since one
 * side has no names for them. On both sides each becomes a single frame, so
 * that no function seems to be new or gone.
 */
#pragma once

#include "libimage/profile/profile.h"

struct unmatched_image {
	/* The one that gave no names; NULL for addresses in no image. */
	const struct pmcimage_info *nameless;
	bool is_base;	/* the side that has `nameless` */
	char *label;	/* as in [libc.so.7] */
	uint32_t frame; /* that stands for it */
};

/* All zero is none. */
struct unmatched {
	struct unmatched_image *all;
	size_t count;
	uint32_t *of_frame; /* as it was found: 1 + its image in `all`, or 0 */
	size_t frame_count;
	struct table by_image; /* an image's name across runs -> the same */
};

/* `profile` is the sum of both sides. Both functions fail if out of memory. */
bool unmatched_find(struct unmatched *unmatched, const struct profile *profile);

/*
 * Appends a frame for each image. `numbers` has the present number of each
 * frame that unmatched_find() saw, and is changed to lead to the new ones.
 */
bool unmatched_add_frames(struct unmatched *unmatched, struct frames *frames,
    uint32_t *numbers);

/* The label that stands for the functions of `image`, or NULL. */
const char *unmatched_label(const struct unmatched *unmatched,
    const struct pmcimage_info *image);

/* Whether `frame` is one of those that were appended. */
static inline bool
is_unmatched(const struct unmatched *unmatched, uint32_t frame)
{
	return (unmatched->count > 0 && frame >= unmatched->all->frame &&
	    frame - unmatched->all->frame < unmatched->count);
}

void unmatched_release(struct unmatched *unmatched);
