/* The way from a sample to its stack. */
#ifndef LIBIMAGE_PROFILE_RESOLVER_H
#define LIBIMAGE_PROFILE_RESOLVER_H

#include "chain.h"
#include "frames.h"

/* It owns all that its rules point to, but for the selection. */
struct resolver {
	const struct pmclog_file *log;
	struct pmcimage_timeline *timeline;
	uint32_t *groups;
	struct chain_rules rules;
	struct table places;
	struct frames_of_places frames;
};

struct profile_task;

/*
 * Sets the rules, and adds the groups that they number. Release the trail even
 * on an error.
 */
struct pmclog_error resolver_start(struct resolver *, struct table *groups,
    const struct profile_task *);

/* It leaves an empty one. */
void resolver_release(struct resolver *);

#endif
