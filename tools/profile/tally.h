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

struct tally {
	struct table places;
	struct table stacks; /* of rows of places, root first */
	uint64_t empty_chains;
	uint64_t unselected; /* samples */
	struct coverage coverage;
};

/* What there may be too many of. */
#define STACKS_OR_ADDRESSES "distinct stacks or addresses"

/* What is to be counted. */
struct tally_task {
	const struct pmclog_file *log;
	const struct pmcimage_timeline *timeline;
	const struct pmclog_event *event;
	const struct selection *selection;
};

/* Whether it works or not, release the tally. */
bool tally_count(struct tally *, struct worker *, const struct tally_task *);

void tally_release(struct tally *);

#endif
