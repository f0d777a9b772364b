/* The images of a set, one for each path and each demand on its file. */
#ifndef LIBIMAGE_IMAGE_SET_H
#define LIBIMAGE_IMAGE_SET_H

#include "find.h"

/* Seeks the file the first time. Returns NULL only when memory runs out. */
struct pmcimage *set_image(struct pmcimage_set *, const struct request *);

enum marker {
	MARKER_SIGTRAMP,
	MARKER_EXECVE,
	MARKERS
};

/* The image that stands for such a frame. pmcimage_next() does not list it. */
struct pmcimage *set_marker(struct pmcimage_set *, enum marker);

const struct search *set_search(const struct pmcimage_set *);

#endif
