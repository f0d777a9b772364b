/* The images of a set, one for each path and each demand on its file. */
#ifndef LIBIMAGE_SET_H
#define LIBIMAGE_SET_H

#include "image.h"

/* Seeks the file the first time. Returns NULL only when memory runs out. */
struct pmcimage *set_image(struct pmcimage_set *, const char *path,
    struct wanted);

#endif
