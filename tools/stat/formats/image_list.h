/* The distinct images that a set has sought, whether sampled or not. */
#ifndef STAT_FORMATS_IMAGE_LIST_H
#define STAT_FORMATS_IMAGE_LIST_H

#include "pmcimage.h"

struct listed_image {
	struct pmcimage *image;
	const struct pmcimage_info *info;
	size_t order; /* in which the set met it; below the inventory's met */
};

struct inventory {
	struct listed_image *all; /* by path */
	size_t count, met;
	const char **found; /* the paths that have a file, by their ends */
	size_t found_count;
};

/* Returns false when memory runs out. Release the inventory either way. */
bool inventory_take(struct inventory *, struct pmcimage_set *);

/* The index of an image of that set. */
size_t inventory_index(const struct inventory *, const struct pmcimage_info *);

/* Whether a file was found for a path. */
bool inventory_has_file(const struct inventory *, const char *path);

void inventory_release(struct inventory *);

#endif
