/* SPDX-License-Identifier: BSD-2-Clause */
/* The images that a log's samples are in. */
#pragma once

#include "places.h"

struct sampled_image {
	struct pmcimage *image;
	size_t inferred; /* executions whose load address is not in the log */
};

/* Sorted by path. Each part of a log may have its own copy of an image. */
struct sampled_images {
	struct sampled_image *all; /* to free */
	size_t count;
};

/* `order` is from places_in_order(). Returns false if out of memory. */
bool sampled_images_of_places(struct sampled_images *sampled,
    const struct places *places, const uint32_t *order,
    const struct pmcimage_timeline *timeline);

bool sampled_images_is_first_copy(const struct sampled_images *sampled,
    size_t index);
bool sampled_images_has_copy(const struct sampled_images *sampled,
    const struct pmcimage_info *image);

/* Adds the images of `more` that `sampled` lacks. Fails if out of memory. */
bool sampled_images_add(struct sampled_images *sampled,
    const struct sampled_images *more);
