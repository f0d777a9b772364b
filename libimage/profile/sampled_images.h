/* The images that a log's samples lie in. */
#ifndef LIBIMAGE_PROFILE_SAMPLED_IMAGES_H
#define LIBIMAGE_PROFILE_SAMPLED_IMAGES_H

#include "libimage/select/selection.h"
#include "pmcimage.h"

struct sampled_image {
	struct pmcimage *image;
	size_t inferred; /* runs that the log does not place */
};

/* In order of path. */
struct sampled_images {
	struct sampled_image *all; /* to free */
	size_t count;
};

/* From places, with places_in_order(). Fails only when memory runs out. */
bool sampled_images_of_places(struct sampled_images *,
    const struct table *places, const uint32_t *order,
    const struct pmcimage_timeline *);

/*
 * From a pass over the selected samples of all events. It includes the images
 * of inferred callers.
 */
struct pmclog_error sampled_images_of_log(struct sampled_images *,
    const struct pmclog_file *, const struct pmcimage_timeline *,
    const struct selection *, unsigned jobs);

/*
 * Parts of a log may each have an image of one file. These say whether the
 * image at `index` is the first such copy, and whether there is any of `image`.
 */
bool sampled_images_is_first_copy(const struct sampled_images *sampled,
    size_t index);
bool sampled_images_has_copy(const struct sampled_images *sampled,
    const struct pmcimage_info *image);

/* Adds the images of `more` that `review` lacks. */
bool sampled_images_add(struct sampled_images *sampled,
    const struct sampled_images *more);

#endif
