/* SPDX-License-Identifier: BSD-2-Clause */
/* The addresses of samples with their names, for the formats of records. */
#pragma once

#include "libimage/profile/places.h"

#include "render.h"

struct named_pc {
	const struct pmcimage_info *image; /* or NULL */
	uint64_t vaddr;			   /* of the pc itself */
	/* From the outermost in. Each has a name, if only a made-up one. */
	const struct pmcimage_frame *frames;
	int count;
	bool is_named; /* the outermost has a true name */
};

/* One thread's cache of the text of each place. All zero is empty. */
struct name_cache {
	struct table places; /* place -> the start of its text */
	struct outbuf texts;
};

/* Fills the sample's depth of places. The style must have a timeline. */
void locate_sample(const struct record_style *style,
    const struct pmclog_record *sample, struct pmcimage_place *places);

/*
 * Writes what `describe` writes for `place`, from the style's cache if it can.
 */
void put_named_pc(struct outbuf *out, struct pmcimage_place place,
    const struct record_style *style,
    void (*describe)(struct outbuf *, const struct named_pc *,
	const struct record_style *));

void name_cache_release(struct name_cache *cache);
