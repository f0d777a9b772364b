/*
 * A profile: selected samples as counted stacks of named frames. They are those
 * of one event, or those of all, with each counter's in a group of their own.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "chain.h"
#include "extent.h"
#include "frames.h"
#include "groups.h"
#include "review.h"

/* The way from a sample to its stack. */
struct trail {
	const struct pmclog_file *log;
	struct pmcimage_timeline *timeline;
	uint32_t *groups;
	struct chain_rules rules;
	struct table places;
	struct frames_of_places frames;
};

/*
 * It points into the set of images, which must outlive it. Its event and its
 * trail point into the log too. All zero is an empty one.
 */
struct profile {
	const struct pmclog_event *event; /* NULL if there are groups */
	uint64_t samples;		  /* the sum of the stacks' counts */
	uint64_t unselected;		  /* the other samples of its events */
	uint64_t empty_chains;		  /* which count as [unknown] */
	struct extent extent;
	struct table groups; /* of struct group, with their samples */
	struct frames frames;
	struct stacks stacks; /* of indexes in frames */
	struct review review;
	struct trail trail; /* only if it was asked for */
};

struct profile_task {
	const struct pmclog_file *log;
	struct pmcimage_set *images;
	const struct pmclog_event *event; /* NULL for all, by counter */
	const struct selection *selection;
	struct name_style names;
	unsigned jobs;
	uint32_t depth; /* addresses to keep from the leaf on; 0 for all */
	bool keeps_trail;
};

/* The result is the same for any jobs. Release the profile even on an error. */
struct pmclog_error profile_build(struct profile *,
    const struct profile_task *);

/*
 * Adds the groups and the stacks of a profile of all events, which has the
 * same set of images and names. After an error the sum can only be released.
 */
struct pmclog_error profile_add(struct profile *sum, const struct profile *);

/*
 * Reads the log again, and gives the stack of each selected sample, in file
 * order. The profile must have its trail. visit fails for want of memory.
 */
struct pmclog_error profile_replay(const struct profile *,
    bool (*visit)(void *context, const struct stack *), void *context);

/* It leaves an empty one. */
void profile_release(struct profile *);

#endif
