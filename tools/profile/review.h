/* A review of the sampled images: what may make their names wrong or few. */
#ifndef PROFILE_REVIEW_H
#define PROFILE_REVIEW_H

#include "pmcimage.h"
#include "selection.h"

struct sampled_image {
	struct pmcimage *image;
	size_t returns;	      /* distinct return addresses that were checked */
	size_t false_returns; /* those that follow no call */
	size_t inferred;      /* runs that the log does not place */
};

/* In order of path. */
struct review {
	struct sampled_image *all; /* to free */
	size_t count;
};

/* From places, with places_in_order(). Fails only when memory runs out. */
bool review_places(struct review *, const struct table *places,
    const uint32_t *order, const struct pmcimage_timeline *);

/* From a pass over the selected samples of all events. */
struct pmclog_error review_log(struct review *, const struct pmclog_file *,
    const struct pmcimage_timeline *, const struct selection *, unsigned jobs);

/* Adds another's images; of one image, the closer look stays. */
bool review_add(struct review *, const struct review *);

/* Whether so many are false that its file is likely of another build. */
bool seems_stale(const struct sampled_image *);

#endif
