/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The pass over the samples that checks a timeline's files. It looks at evenly
 * spread samples, and at the first few wherever a process runs, so that rare
 * programs and libraries are checked too. Workers pick such samples from their
 * blocks, and take turns to add them, so the verdicts do not depend on threads.
 */
#include <stdatomic.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/threads/thread_pool.h"

#include "timeline.h"

#define SPREAD_SAMPLES 8192
#define SPREAD_BLOCKS 128 /* that those come from */
#define FIRST_SAMPLES 24

#define REGION_SHIFT 20
#define REGION_BITS 12

/* (process, a megabyte of its leaves) -> how many were looked at */
struct leaf_region {
	uint64_t key, count;
};

struct candidate {
	struct pmclog_record sample;
	size_t first_pc;
	bool is_spread;
};

/* One worker's choice from its block. */
struct candidates {
	struct leaf_region regions[1 << REGION_BITS];
	struct candidate *all;
	size_t count, room;
	pmclog_word *pcs;
	size_t pc_count, pc_room;
};

struct check_pass {
	struct pmcimage_timeline *timeline;
	size_t block_stride;	/* between blocks with spread samples */
	uint64_t stride;	/* bytes, within those */
	atomic_bool has_enough; /* so that only those are still needed */

	/* For the worker that has the turn. */
	struct leaf_region regions[1 << REGION_BITS];
	struct met_links links;
	size_t sufficient_parts; /* the first so many have enough evidence */
};

static bool
is_among_first(struct leaf_region *regions, const struct pmclog_record *sample)
{
	uint64_t key = ((sample->pcs[0] >> REGION_SHIFT) * HASH_STEP +
			   ((uint64_t)sample->part << 32) +
			   (uint32_t)sample->pid) *
	    HASH_STEP;
	struct leaf_region *region = &regions[key >> (64 - REGION_BITS)];

	if (region->key != key)
		*region = (struct leaf_region){ .key = key };
	return (region->count++ < FIRST_SAMPLES);
}

static uint64_t
samples_in(const struct pmclog_file *log)
{
	const struct pmclog_event *event;
	uint64_t samples = 0;

	for (size_t i = 0; (event = pmclog_file_event(log, i)) != NULL; i++)
		samples += event->samples;
	return (samples);
}

static bool
keep(struct candidates *picked, const struct pmclog_record *sample,
    bool is_spread)
{
	struct candidate *all = array_reserve(picked->all, &picked->room,
	    picked->count, sizeof(*all));
	pmclog_word *pcs = array_reserve(picked->pcs, &picked->pc_room,
	    picked->pc_count + sample->depth, sizeof(*pcs));

	picked->all = all != NULL ? all : picked->all;
	picked->pcs = pcs != NULL ? pcs : picked->pcs;
	if (all == NULL || pcs == NULL)
		return (false);
	all[picked->count++] = (struct candidate){ .sample = *sample,
		.first_pc = picked->pc_count,
		.is_spread = is_spread };
	memcpy(pcs + picked->pc_count, sample->pcs,
	    sample->depth * sizeof(*pcs));
	picked->pc_count += sample->depth;
	return (true);
}

/*
 * A sample that is not among the first in its block is not so in the log. With
 * a `stride` of 0, none is a spread one.
 */
static bool
pick(struct candidates *picked, struct pmclog_reader *reader, uint64_t stride)
{
	const struct pmclog_record *record;
	uint64_t next_spread = 0;

	memset(picked->regions, 0, sizeof(picked->regions));
	while ((record = pmclog_reader_next(reader)) != NULL) {
		bool is_spread;

		if (next_spread == 0 && stride != 0)
			next_spread = roundup(record->offset + 1, stride);
		if (!pmclog_is_sample(record) || record->depth == 0)
			continue;
		is_spread = stride != 0 &&
		    record->offset + record->length >= next_spread;
		if (is_spread)
			next_spread = roundup(record->offset + record->length +
				1,
			    stride);
		if ((is_among_first(picked->regions, record) || is_spread) &&
		    !keep(picked, record, is_spread))
			return (false);
	}
	return (true);
}

static void
add_sample(struct check_pass *pass, const struct pmclog_record *sample,
    bool is_spread)
{
	struct image_check *check =
	    pass->timeline->parts[sample->part].context.check;
	struct pmcimage_view view = pmcimage_view_of(pass->timeline, sample);
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	pmcimage_locate_chain(view, sample->pcs, sample->depth, places);
	if (is_spread || image_check_wants(check, places, sample->depth))
		image_check_add_chain(check, &pass->links, view, places,
		    sample->depth);
}

static void
add_picked(struct check_pass *pass, struct candidates *picked)
{
	const struct pmcimage_timeline *timeline = pass->timeline;

	for (size_t i = 0; i < picked->count; i++) {
		struct candidate *next = &picked->all[i];

		next->sample.pcs = picked->pcs + next->first_pc;
		if ((!pass->has_enough &&
			is_among_first(pass->regions, &next->sample)) ||
		    next->is_spread)
			add_sample(pass, &next->sample, next->is_spread);
	}
	picked->count = picked->pc_count = 0;
	while (pass->sufficient_parts < timeline->part_count &&
	    image_check_has_enough(timeline->parts[pass->sufficient_parts]
				       .context.check))
		pass->sufficient_parts++;
	pass->has_enough = pass->sufficient_parts == timeline->part_count;
}

static bool
check_blocks(struct worker *worker, void *context)
{
	struct candidates *picked = calloc(1, sizeof(*picked));
	struct check_pass *pass = context;
	struct pmclog_reader *reader;
	bool ok = true;

	if (picked == NULL)
		return (false);
	while (ok && (reader = worker_next_block(worker)) != NULL) {
		bool has_spread = worker_block(worker) % pass->block_stride ==
		    0;

		if (has_spread || !pass->has_enough)
			ok = pick(picked, reader,
			    has_spread ? pass->stride : 0);
		if (ok && worker_await_turn(worker))
			add_picked(pass, picked);
	}
	free(picked->all);
	free(picked->pcs);
	free(picked);
	return (ok);
}

static bool
needs_chains(const struct pmcimage_timeline *timeline)
{
	for (size_t i = 0; i < timeline->part_count; i++)
		if (image_check_needs_chains(timeline->parts[i].context.check))
			return (true);
	return (false);
}

/* A fault in reading the samples is left for their own pass to report. */
static bool
add_samples(struct pmcimage_timeline *timeline)
{
	const struct pmclog_file *log = timeline->log;
	struct check_pass *pass = calloc(1, sizeof(*pass));
	struct pmclog_error error;
	bool ok;

	if (pass == NULL)
		return (false);
	pass->timeline = timeline;
	pass->block_stride = pass->stride = 1;
	if (samples_in(log) > SPREAD_SAMPLES) {
		pass->block_stride += pmclog_file_blocks(log) / SPREAD_BLOCKS;
		pass->stride += pmclog_file_bytes(log).size /
		    pass->block_stride / SPREAD_SAMPLES;
	}
	error = workers_run(log, workers_count(log, timeline->jobs),
	    check_blocks, pass);
	ok = met_links_finish(&pass->links, timeline->jobs) &&
	    error.fault != PMCLOG_FAULT_MEMORY;
	free(pass);
	return (ok);
}

bool
check_images(struct pmcimage_timeline *timeline)
{
	bool ok = !needs_chains(timeline) || add_samples(timeline);

	timeline->has_refused = false;
	for (size_t i = 0; ok && i < timeline->part_count; i++) {
		struct image_check *check = timeline->parts[i].context.check;

		timeline->has_refused |= image_check_decide(check);
		ok = !check->out_of_memory;
	}
	return (ok);
}
