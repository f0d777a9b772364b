/* Frames: the functions that places lie in, or what stands for one. */
#ifndef PROFILE_FRAMES_H
#define PROFILE_FRAMES_H

#include "pmcimage.h"
#include "table.h"

struct frame {
	char *name; /* a symbol, image+0xoffset, or [unknown]; any bytes */
	const struct pmcimage_info *image; /* NULL for [unknown] */
	uint64_t vaddr;			   /* the symbol's, or the offset */
	bool named;			   /* by a symbol */
};

/* In order of name, so that their numbers do not depend on the threads. */
struct frames {
	struct frame *all;
	size_t count;
};

/*
 * Names each key of a table of struct place. Returns the frame of each row, in
 * an array to free, or NULL when memory runs out. Release the frames either
 * way.
 */
uint32_t *frames_name(struct frames *, const struct table *places);

void frames_release(struct frames *);

/* One frame alone. Its name is to be freed, and NULL if memory ran out. */
struct frame frame_at(struct pmcimage_place);

/* Parts of a log may each have an image of one file; these compare equal. */
int compare_images(const struct pmcimage_info *, const struct pmcimage_info *);

#endif
