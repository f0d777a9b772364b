/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The resolver takes a sample to its labels and its places, and once the places
 * are named, to its frames.
 */
#pragma once

#include "libpmclog/support/array.h"

#include "frames.h"
#include "labels.h"

struct event_key;

/*
 * Sees what is counted, to spare a pass of its own. Each worker has a state
 * from start(), which finish() frees. NULL and false mean out of memory.
 */
struct observer {
	void *context;
	void *(*start)(void *context);
	bool (*record)(void *state, const struct pmclog_record *record);
	/* For some `samples` with the same `depth` `places`, as they are
	 * located. */
	bool (*chain)(void *state, const struct event_key *event,
	    const struct labels *labels, const struct pmcimage_place *places,
	    size_t depth, uint64_t samples);
	bool (*finish)(void *state);
};

/* What to count, and how. All that it points to is borrowed. */
struct profile_options {
	const struct pmclog_file *log;
	struct pmcimage_set *images;
	const struct selection *selection;
	/* An event's index -> its series. NULL counts all, by counter. */
	const uint32_t *series;
	unsigned label_mask;		   /* of enum label_bit; needs series */
	const struct batch_rules *batches; /* for BY_BATCH */
	uint64_t step;			   /* for BY_SLICE, in nanoseconds */
	struct name_style names;
	uint32_t depth;	  /* addresses to keep, from the leaf on; 0 for all */
	bool images_only; /* keep no frames or stacks, and only rates as labels
			   */
	const struct observer *observer; /* or NULL; it needs images_only */
	/* Sort stacks by their frames first. stacks_find() and the like then
	 * fail. */
	bool groups_last;
	bool keeps_resolver; /* for profile_replay() */
	unsigned jobs;	     /* 0 for one thread per CPU */
	struct meter *meter; /* or NULL */
};

/* All zero is an empty one. */
struct resolver {
	struct profile_options options;
	struct pmcimage_timeline *timeline;
	uint32_t *groups; /* a counter's index -> its labels, or TABLE_NO_ROW */
	struct task_names names; /* if the labels need them */
	struct places places;	 /* these two are filled after the count */
	struct place_frames frames;
};

/* A sample's addresses, with all that decides where they are counted. */
struct chain {
	struct pmcimage_view view;
	const pmclog_word *pcs;
	uint32_t depth, group;
	uint32_t capture_row;
	uint16_t traits; /* see capture.h */
	uint16_t cpu;	 /* if it is a label; see struct raw_stack */
};

/*
 * Builds the timeline, and adds the labels of each counter to `labels`. Release
 * `resolver` even after an error.
 */
struct pmclog_error resolver_start(struct resolver *resolver,
    struct table *labels, const struct profile_options *options);

/* Leaves an empty one. */
void resolver_release(struct resolver *resolver);

/* Whether `record` is a sample of an event that is counted, selected or not. */
static inline bool
is_wanted_sample(const struct resolver *resolver,
    const struct pmclog_record *record)
{
	return (pmclog_is_sample(record) &&
	    resolver->groups[record->counter->index] != TABLE_NO_ROW);
}

/* With a label mask, these replace the labels of the sample's counter. */
struct labels labels_of(const struct resolver *resolver,
    const struct pmclog_record *sample);

/* The whole chain of `sample`, into which it points. */
static inline struct chain
chain_of(const struct resolver *resolver, const struct pmclog_record *sample)
{
	return ((struct chain){
	    .view = pmcimage_view_of(resolver->timeline, sample),
	    .pcs = sample->pcs,
	    .depth = sample->depth,
	    .group = resolver->groups[sample->counter->index] });
}

/*
 * Fills `places`, leaf first, and returns their number, or 0 if out of memory.
 * An empty chain has one place. Places in no image are all equal, except that
 * by symbol a leaf keeps its address.
 */
size_t chain_locate(const struct resolver *resolver, const struct chain *chain,
    struct pmcimage_place places[PMCLOG_DEPTH_MAX]);

struct link_cache;

static inline bool
restores_callers(const struct resolver *resolver)
{
	return (!resolver->options.names.by_symbol &&
	    !resolver->options.names.no_inferred);
}

/*
 * Takes the `depth` `places` from chain_locate(), cuts them to the depth in the
 * options, and calls links_restore_leaf() unless `links` is NULL. Returns as
 * chain_locate() does.
 */
size_t chain_finish(const struct resolver *resolver, const struct chain *chain,
    struct link_cache *links, struct pmcimage_place places[PMCLOG_DEPTH_MAX],
    size_t depth);
