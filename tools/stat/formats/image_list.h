/* SPDX-License-Identifier: BSD-2-Clause */
/* The distinct images that a set has searched for, sampled or not. */
#pragma once

#include "pmcimage.h"

struct listed_image {
	struct pmcimage *image;
	const struct pmcimage_info *info;
	size_t order; /* in which the set found it; below `met` */
};

struct image_list {
	struct listed_image *all; /* by path */
	size_t count, met;
	const char **found; /* the paths that have a file, by their ends */
	size_t found_count;
};

/* Returns false if out of memory. Release `image_list` either way. */
bool image_list_build(struct image_list *image_list, struct pmcimage_set *set);

/* The index of an image of that set. */
size_t image_list_index(const struct image_list *image_list,
    const struct pmcimage_info *info);

/* Whether a file was found for a path. */
bool image_list_has_file(const struct image_list *image_list, const char *path);

void image_list_release(struct image_list *image_list);
