/* SPDX-License-Identifier: BSD-2-Clause */
/* Names a pc as a profile would, and remembers the text for its place. */
#include <errno.h>
#include <stdlib.h>

#include "namedpcs.h"

#define MEMO_BYTES ((size_t)16 << 20)

typedef void describe_function(struct outbuf *, const struct named_pc *,
    const struct record_style *);

void
locate_sample(const struct record_style *style,
    const struct pmclog_record *sample, struct pmcimage_place *places)
{
	pmcimage_locate_chain(pmcimage_view_of(style->timeline, sample),
	    sample->pcs, sample->depth, places);
}

static void
describe_place(struct outbuf *out, struct pmcimage_place place,
    const struct record_style *style, describe_function *describe)
{
	struct pmcimage_frame frames[PMCIMAGE_FRAMES_MAX];
	struct named_pc pc = { .image = place.image == NULL ?
		    NULL :
		    pmcimage_info_of(place.image),
		.vaddr = place.vaddr + place.is_return,
		.frames = frames,
		.count = frames_of_place(&style->names, place, frames) };
	char *label = pc.count < 0 ? NULL : frame_label(pc.image, frames);

	pc.is_named = pc.count > 0 && frames[0].name != NULL;
	frames[0].name = label;
	if (label == NULL)
		outbuf_fail(out, ENOMEM);
	else
		describe(out, &pc, style);
	free(label);
}

static uint32_t
remember(struct name_cache *cache, struct pmcimage_place place,
    const struct record_style *style, describe_function *describe)
{
	struct place key = place.image == NULL ? (struct place){ 0 } :
						 place_key(place);
	uint32_t row = table_find(&cache->places, &key, sizeof(key));

	if (row != TABLE_NO_ROW)
		return (row);
	if (cache->texts.size > MEMO_BYTES) {
		table_clear(&cache->places);
		cache->texts.size = 0;
	}
	cache->texts.fd = OUTBUF_IN_MEMORY;
	row = table_add(&cache->places, &key, sizeof(key), cache->texts.size);
	describe_place(&cache->texts, place, style, describe);
	return (row);
}

void
put_named_pc(struct outbuf *out, struct pmcimage_place place,
    const struct record_style *style, describe_function *describe)
{
	struct name_cache *cache = style->cache;
	uint32_t row = remember(cache, place, style, describe);
	const struct row *rows = cache->places.rows;
	size_t end = cache->texts.size;

	if (row == TABLE_NO_ROW || cache->texts.error != 0) {
		outbuf_fail(out, ENOMEM);
		return;
	}
	if (row + 1 < cache->places.row_count)
		end = rows[row + 1].count;
	outbuf_put(out, cache->texts.bytes + rows[row].count,
	    end - rows[row].count);
}

void
name_cache_release(struct name_cache *cache)
{
	table_release(&cache->places);
	free(cache->texts.bytes);
}
