/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The pass over the samples that checks a timeline's files. It looks at evenly
 * spread samples, and at the first few wherever a process runs, so that rare
 * programs and libraries are checked too.
 */
#include "timeline.h"

#define SPREAD_SAMPLES 8192
#define FIRST_SAMPLES 24

#define REGION_SHIFT 20
#define REGION_BITS 12

/* (process, a megabyte of its leaves) -> how many were looked at */
struct leaf_region {
	uint64_t key, count;
};

static bool
is_among_first(struct leaf_region *regions, const struct pmclog_record *sample)
{
	uint64_t key = ((sample->pcs[0] >> REGION_SHIFT) * 0x9e3779b97f4a7c15 +
			   ((uint64_t)sample->part << 32) +
			   (uint32_t)sample->pid) *
	    0x9e3779b97f4a7c15;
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

static void
add_sample(struct pmcimage_timeline *timeline, struct link_cache *links,
    const struct pmclog_record *sample)
{
	struct pmcimage_view view = pmcimage_view_of(timeline, sample);
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	pmcimage_locate_chain(view, sample->pcs, sample->depth, places);
	image_check_add_chain(timeline->parts[sample->part].context.check,
	    links, view, places, sample->depth);
}

static bool
needs_chains(const struct pmcimage_timeline *timeline)
{
	for (size_t i = 0; i < timeline->part_count; i++)
		if (image_check_needs_chains(timeline->parts[i].context.check))
			return (true);
	return (false);
}

static bool
add_samples(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	struct leaf_region *regions = calloc(1 << REGION_BITS,
	    sizeof(*regions));
	uint64_t stride = samples_in(timeline->log) / SPREAD_SAMPLES + 1;
	struct link_cache *links = link_cache_new();
	bool ok = regions != NULL && links != NULL;
	const struct pmclog_record *record;
	uint64_t until_next = 1;

	while (ok && (record = pmclog_reader_next(reader)) != NULL) {
		bool is_spread;

		if (!pmclog_is_sample(record) || record->depth == 0)
			continue;
		if ((is_spread = --until_next == 0))
			until_next = stride;
		if (is_among_first(regions, record) || is_spread)
			add_sample(timeline, links, record);
	}
	ok = ok && !link_cache_failed(links);
	link_cache_free(links);
	free(regions);
	return (ok);
}

bool
check_images(struct pmcimage_timeline *timeline, struct pmclog_reader *reader)
{
	bool ok = !needs_chains(timeline) || add_samples(timeline, reader);

	timeline->has_refused = false;
	for (size_t i = 0; ok && i < timeline->part_count; i++) {
		struct image_check *check = timeline->parts[i].context.check;

		timeline->has_refused |= image_check_decide(check);
		ok = !check->out_of_memory;
	}
	return (ok);
}
