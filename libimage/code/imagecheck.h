/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks that the files of one part of a log are the builds that ran, by the
 * rules in docs/addresses.md, and replaces those that are not.
 */
#pragma once

#include "libimage/image/set.h"
#include "libpmclog/support/table.h"

#include "links.h"

/* Start one with the first three members, and the rest zero. */
struct image_check {
	struct pmcimage_set *set;
	const struct catalog *catalog; /* or NULL */
	const struct pmclog_part *part;
	struct checked_image *images;
	size_t address_count;
	size_t sufficient_count; /* of images that have enough evidence */
	bool out_of_memory;
};

/*
 * Notes that the log uses `image`. Returns it, or if it was rejected, the next
 * file that the search found. NULL, as an argument or the result, means out of
 * memory.
 */
struct pmcimage *image_check_use(struct image_check *check,
    struct pmcimage *image);

/*
 * The image that the search finds after the file of `image`. If there is none,
 * the result has the status `reason`. NULL means out of memory.
 */
struct pmcimage *image_check_next(struct image_check *check,
    const struct pmcimage *image, enum pmcimage_status reason);

/* Whether some image is still unchecked, and has code or lines to check. */
bool image_check_needs_chains(struct image_check *check);

/* Whether every image has enough evidence. */
bool image_check_has_enough(const struct image_check *check);

/* Whether some of the `depth` `places` lies in an image that has not. */
bool image_check_wants(const struct image_check *check,
    const struct pmcimage_place *places, size_t depth);

/* The distinct links in the chains of some checks. All zero is none. */
struct met_links {
	struct table keys; /* -> samples */
	struct met_link *all;
	size_t count;
};

/* Adds as evidence the `depth` `places` of a sample, located in `view`. */
void image_check_add_chain(struct image_check *check, struct met_links *links,
    struct pmcimage_view view, const struct pmcimage_place *places,
    size_t depth);

/*
 * Adds what the links show to the evidence, on `jobs` threads, and releases
 * them. Call it after the last chain. Returns false if out of memory.
 */
bool met_links_finish(struct met_links *links, unsigned jobs);

/*
 * Decides on each unchecked image. Returns whether any was rejected, in which
 * case the log's images must be placed again.
 */
bool image_check_decide(struct image_check *check);

/* Gets the mtime and ctime of the image's file. Returns false for a copy. */
bool image_check_dates(const struct pmcimage *image, struct stat *file);

void image_check_release(struct image_check *check);
