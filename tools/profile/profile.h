/*
 * A profile: the selected samples of one event, as counted stacks of named
 * frames.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "extent.h"
#include "frames.h"
#include "review.h"

/* It points into the log and the set of images, which must outlive it. */
struct profile {
	const struct pmclog_event *event;
	uint64_t samples;      /* the sum of the stacks' counts */
	uint64_t unselected;   /* the event's other samples */
	uint64_t empty_chains; /* which count as [unknown] */
	struct extent extent;
	struct frames frames;
	struct stacks stacks; /* of indexes in frames */
	struct review review;
};

struct profile_task {
	const struct pmclog_file *log;
	struct pmcimage_set *images;
	const struct pmclog_event *event;
	const struct selection *selection;
	struct name_style names;
	unsigned jobs;
};

/* The result is the same for any jobs. Release the profile even on an error. */
struct pmclog_error profile_build(struct profile *,
    const struct profile_task *);

void profile_release(struct profile *);

#endif
