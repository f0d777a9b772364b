/* Where a log's records put their images, by the rules in docs/addresses.md. */
#ifndef LIBIMAGE_PLACEMENT_H
#define LIBIMAGE_PLACEMENT_H

#include "set.h"
#include "space.h"

struct placement {
	struct pmcimage *image; /* NULL if memory ran out */
	uint64_t bias;
	uint64_t page_size;
	/* All that is known of an image that was not found. */
	uint64_t start, reach;
};

/* What placing needs to know of a part of a log. */
struct placer {
	struct pmcimage_set *set;
	const struct pmclog_part *part;
	bool maps_freebsd_kernel;
};

/* Places the program, and then its rtld if it has one; returns how many. */
size_t place_exec(const struct placer *, const struct pmclog_record *,
    struct placement placements[2]);

/* space is the process's just before the record. */
struct placement place_map_in(const struct placer *,
    const struct pmclog_record *, const struct pmcimage_space *space);

/* The mappings of a placement. Returns false past the last one. */
bool placement_mapping(const struct placement *, size_t index,
    struct mapping *);

/* The space with all of those mappings in it. */
const struct pmcimage_space *placement_apply(struct arena *,
    const struct pmcimage_space *, const struct placement *);

#endif
