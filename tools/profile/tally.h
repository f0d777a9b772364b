/* The second pass: what one worker counts, before anything has a name. */
#ifndef PROFILE_TALLY_H
#define PROFILE_TALLY_H

#include "capturecount.h"
#include "extent.h"
#include "located.h"
#include "meter.h"
#include "workers.h"

struct tally {
	struct located located;
	struct table origins; /* the groups, if there are facets */
	uint64_t
	    uncached; /* the next samples, which pass by the recent chains */
	uint64_t empty_chains;
	struct unselected unselected;
	struct coverage coverage;
	struct capture_count capture;
	uint32_t *rows_in_all; /* of its places, which are gone once merged */
	uint32_t place_count;
};

/* What there may be too many of. */
#define STACKS_OR_ADDRESSES "distinct stacks or addresses"

/* What is to be counted. */
struct tally_task {
	const struct pmclog_file *log;
	struct chain_rules rules;
	bool places_only;
	struct meter *meter;
	const int32_t *idle_pids; /* set by tallies_count() */
};

/* Whether it works or not, release the tally. */
bool tally_count(struct tally *, struct worker *, const struct tally_task *);

void tally_release(struct tally *);

/* The tallies of all workers, and all their places. */
struct tallies {
	struct tally *all;
	size_t count;
	struct table places;
	uint32_t *order; /* places_in_order() */
	int32_t *idle_pids;
	struct capture capture;
	struct coverage coverage;
};

/* Release the tallies even on an error. */
struct pmclog_error tallies_count(struct tallies *, const struct tally_task *,
    unsigned jobs);
void tallies_release(struct tallies *);

#endif
