/* The second pass: what one worker counts, before anything has a name. */
#ifndef PROFILE_TALLY_H
#define PROFILE_TALLY_H

#include "extent.h"
#include "pmcimage.h"
#include "selection.h"
#include "workers.h"

/* A place as a key, with no padding. All places in no image are one. */
struct place {
	uint64_t vaddr;
	struct pmcimage *image;
	uintptr_t is_return;
};

static inline struct place
place_key(struct pmcimage_place place)
{
	if (place.image == NULL)
		return ((struct place){ 0 });
	return ((struct place){ place.vaddr, place.image, place.is_return });
}

struct tally {
	struct table places;
	struct table stacks; /* of rows of places, root first */
	uint64_t empty_chains;
	uint64_t unselected; /* samples */
	struct coverage coverage;
	uint32_t *rows_in_all; /* of its places, once all are merged */
};

/* What there may be too many of. */
#define STACKS_OR_ADDRESSES "distinct stacks or addresses"

/* What is to be counted. */
struct tally_task {
	const struct pmclog_file *log;
	const struct pmcimage_timeline *timeline;
	const struct pmclog_event
	    *event; /* NULL for the places of all events */
	const struct selection *selection;
};

/* Whether it works or not, release the tally. */
bool tally_count(struct tally *, struct worker *, const struct tally_task *);

void tally_release(struct tally *);

/* The tallies of all workers, and all their places. */
struct tallies {
	struct tally *all;
	size_t count;
	struct table places;
};

/* Release the tallies even on an error. */
struct pmclog_error tallies_count(struct tallies *, const struct tally_task *,
    unsigned jobs);
void tallies_release(struct tallies *);

#endif
