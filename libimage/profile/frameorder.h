/* How frames get their numbers. */
#ifndef LIBIMAGE_PROFILE_FRAMEORDER_H
#define LIBIMAGE_PROFILE_FRAMEORDER_H

#include "frames.h"

struct numbered {
	struct frame frame;
	uint32_t row;
};

/*
 * Moves the distinct ones of a list to frames, which has room for all, and
 * frees the others' names. Notes the number that each row got.
 */
void frames_number(struct frames *, struct numbered *list, size_t count,
    uint32_t *frame_of_row);

#endif
