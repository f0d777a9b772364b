/* The second pass: what one worker counts, before anything has a name. */
#ifndef PROFILE_TALLY_H
#define PROFILE_TALLY_H

#include "extent.h"
#include "pmcimage.h"
#include "table.h"
#include "workers.h"

/* A place as a key, with no padding. All places in no image are one. */
struct place {
	uint64_t vaddr;
	struct pmcimage *image;
	uintptr_t is_return;
};

struct tally {
	struct table places;
	struct table stacks; /* of rows of places, root first */
	uint64_t empty_chains;
	struct coverage coverage;
};

/* Counts an event's samples. Whether it works or not, release the tally. */
bool tally_count(struct tally *, struct worker *, const struct pmclog_file *,
    const struct pmcimage_timeline *, const struct pmclog_event *);

void tally_release(struct tally *);

#endif
