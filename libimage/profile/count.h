/* The second pass: what one worker counts, before anything has a name. */
#ifndef LIBIMAGE_PROFILE_COUNT_H
#define LIBIMAGE_PROFILE_COUNT_H

#include "capturecount.h"
#include "libimage/code/links.h"
#include "libimage/select/extent.h"
#include "libpmclog/support/meter.h"
#include "libpmclog/support/thread_pool.h"
#include "raw_stacks.h"

struct worker_counts {
	struct raw_stacks raw;
	struct link_cache *links; /* while it counts */
	struct table origins;	  /* the groups, if there are facets */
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

/*
 * Where workers move their stacks when those outgrow their share of memory. The
 * limits are on these merged ones, so they hold for any number of workers.
 */
struct shared_stacks {
	size_t workers;
	pthread_mutex_t lock; /* for the rest */
	struct raw_stacks raw;
	struct table origins;
	struct pmclog_error limit; /* that was passed, if any */
};

/* What is to be counted. */
struct tally_task {
	const struct pmclog_file *log;
	struct chain_rules rules;
	bool places_only;
	struct meter *meter;
	const int32_t *idle_pids;     /* set by tallies_count() */
	struct shared_stacks *shared; /* the same */
};

/* Whether it works or not, release the tally. */
bool tally_count(struct worker_counts *, struct worker *,
    const struct tally_task *);

/* Moves its stacks, which must be settled. Returns the limit, if that is
 * passed. */
struct pmclog_error tally_hand_over(struct worker_counts *counts,
    struct shared_stacks *shared);

void tally_release(struct worker_counts *);

/* The tallies of all workers, and all their places. */
struct tallies {
	struct worker_counts *all;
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
