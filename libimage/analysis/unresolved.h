/* SPDX-License-Identifier: BSD-2-Clause */
/* The samples of a profile that have no name, by image. */
#pragma once

#include "libimage/profile/profile.h"

struct unresolved_image {
	const struct pmcimage_info *image; /* NULL for addresses in none */
	uint64_t leaves;		   /* samples that were taken there */
	uint64_t callers; /* other samples with a caller there */
};

/* named, the images' leaves and the empty chains add up to the samples. */
struct unresolved {
	uint64_t samples, empty_chains;
	uint64_t named;		  /* samples whose leaf has a symbol */
	uint64_t unnamed_callers; /* samples with a caller that has none */
	struct unresolved_image *images; /* greatest first; to free */
	size_t image_count;
	unsigned systems; /* that recorded the logs; enum source_system */
};

/* Returns false if out of memory. */
bool unresolved_count(struct unresolved *unresolved,
    const struct profile *profile);

/* Why an image of this status gave no name, in words to follow its path. */
const char *status_verdict(enum pmcimage_status status);
