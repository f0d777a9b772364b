/*
 * A profile: selected samples as counted stacks of named frames, in groups. A
 * group is a counter, or else an origin.
 */
#ifndef LIBIMAGE_PROFILE_PROFILE_H
#define LIBIMAGE_PROFILE_PROFILE_H

#include "capture.h"
#include "frames.h"
#include "groups.h"
#include "libimage/select/extent.h"
#include "resolver.h"
#include "sampled_images.h"

/*
 * It points into the set of images, which must outlive it. Its trail points
 * to the log and the selection too. All zero is an empty one.
 */
struct profile {
	uint64_t samples; /* the sum of the stacks' counts */
	/* The other samples of its events. Those by counter are in series 0. */
	struct unselected unselected;
	uint64_t empty_chains; /* which count as [unknown] */
	struct extent extent;
	struct capture capture; /* of a sum, only its systems */
	/* Of struct group or of struct labels, with their samples. */
	struct table groups;
	struct frames frames;
	struct stacks stacks; /* of indexes in frames */
	struct sampled_images sampled;
	struct resolver resolver; /* only if it was asked for */
};

struct profile_task {
	const struct pmclog_file *log;
	struct pmcimage_set *images;
	/* Of each event, or NO_SERIES. With none, all count, by counter. */
	const uint32_t *series;
	const struct selection *selection;
	struct name_style names;
	unsigned jobs;
	uint32_t depth; /* addresses to keep from the leaf on; 0 for all */
	bool keeps_resolver;
	unsigned label_mask;
	const struct batch_rules *batches; /* for BY_BATCH */
	struct meter *meter;
};

/* The result is the same for any jobs. Release the profile even on an error. */
struct pmclog_error profile_build(struct profile *,
    const struct profile_task *);

/* Selected or not. */
uint64_t profile_all_samples(const struct profile *);

/*
 * Adds the groups and the stacks of a profile with the same kind of groups and
 * names. After an error the sum can only be released.
 */
struct pmclog_error profile_add(struct profile *sum, const struct profile *);

/*
 * Reads the log again, and gives the stack of each selected sample, in file
 * order. The profile must have its trail. visit fails for want of memory.
 */
struct pmclog_error profile_replay(const struct profile *,
    bool (*visit)(void *context, const struct stack *,
	const struct pmclog_record *),
    void *context);

/* It leaves an empty one. */
void profile_release(struct profile *);

#endif
