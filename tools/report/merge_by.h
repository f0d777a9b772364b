/* Makes one frame of those that a view does not tell apart. */
#ifndef REPORT_MERGE_BY_H
#define REPORT_MERGE_BY_H

#include "libimage/profile/frames.h"

enum merge_by {
	MERGE_BY_NOTHING,
	MERGE_BY_NAME_AND_IMAGE, /* the last part of its path */
	MERGE_BY_NAME,

	/* With these, a frame gets that for its name. */
	MERGE_BY_IMAGE_PATH,
	MERGE_BY_IMAGE_NAME
};

/* The last part of its path, or what stands for it. `image` may be NULL. */
const char *image_name_across_runs(const struct pmcimage_info *image);

/* Puts all JIT code into the image [JIT], since its files are named by pid. */
void frames_share_jit_image(struct frames *);

/*
 * Keeps the first of each. Returns the new number of every frame, to free; or
 * NULL when memory runs out, after which the frames can only be released.
 */
uint32_t *frames_merge(struct frames *, enum merge_by);

#endif
