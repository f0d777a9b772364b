/* Tries the files that could be an image, in order. */
#ifndef LIBIMAGE_IMAGE_FIND_H
#define LIBIMAGE_IMAGE_FIND_H

#include "catalog.h"
#include "noted.h"

struct request {
	const char *path;
	const char *directory; /* the kernel's, for a bare name; or empty */
	struct image_constraints wanted;
	const struct catalog *catalog; /* if the log is in an archive */
	const struct noted *noted;     /* its symbols, if it has no file */
};

/* Fails only when memory runs out. */
bool seek_image(struct pmcimage *image, const struct request *request);

/* Whether a search for the JIT file `name` could find anything. */
bool seek_has_jit_file(const struct search *search,
    const struct catalog *catalog, const char *name);

#endif
