/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * pmcstat's listings: -a, each sample's frames with their files and lines; -m,
 * each sample's leaf with its symbol; and -M, each image's gmon file.
 */
#include <errno.h>
#include <inttypes.h>

#include "tools/formats/digits.h"
#include "tools/formats/escape.h"
#include "tools/formats/phrases.h"
#include "tools/formats/records/namedpcs.h"

#include "gmons.h"
#include "statstyle.h"

static void
describe_pc(struct outbuf *out, const struct named_pc *pc,
    const struct record_style *style)
{
	const struct pmcimage_frame *frame = &pc->frames[pc->count - 1];
	const char *file = frame->position.file;

	(void)style;
	if (!pc->is_named || pc->image->is_marker) {
		OUTBUF_PUT(out, " <unknown> ??:0\n");
		return;
	}
	OUTBUF_PUT(out, " ");
	describe_symbol(out, frame->symbol);
	OUTBUF_PUT(out, " ");
	outbuf_escape(out, DIALECT_TERMINAL, file == NULL ? "??" : file);
	outbuf_printf(out, ":%" PRIu32 "\n", frame->position.line);
}

void
stat_chains_render(struct outbuf *out, const struct pmclog_record *record,
    const struct record_style *style)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	if (!pmclog_is_sample(record))
		return;
	locate_sample(style, record, places);
	for (uint32_t i = 0; i < record->depth; i++) {
		outbuf_address(out, record->pcs[i]);
		put_named_pc(out, places[i], style, describe_pc);
	}
	OUTBUF_PUT(out, "--\n");
}

void
stat_pcs_render(struct outbuf *out, const struct pmclog_record *record,
    const struct record_style *style)
{
	struct pmcimage_symbol symbol;
	struct pmcimage_place leaf;
	int found;

	if (!pmclog_is_sample(record) || record->depth == 0)
		return;
	leaf = pmcimage_locate(pmcimage_view_of(style->timeline, record),
	    record->pcs[0]);
	if (leaf.image == NULL)
		return;
	if ((found = pmcimage_symbol_at(leaf.image, leaf.vaddr, &symbol)) < 0)
		outbuf_fail(out, ENOMEM);
	if (found <= 0)
		return;
	outbuf_address(out, record->pcs[0]);
	OUTBUF_PUT(out, " ");
	outbuf_escape(out, DIALECT_WORD, symbol.name);
	OUTBUF_PUT(out, " ");
	outbuf_address(out, symbol.start);
	OUTBUF_PUT(out, " ");
	outbuf_address(out, symbol.end);
	OUTBUF_PUT(out, "\n");
}

static void
put_counters(struct outbuf *out, const struct gmon *gmon)
{
	struct marks counters = gmon->marks[MARK_COUNTER];

	for (size_t i = 0; i < counters.count; i++) {
		outbuf_puts(out, " ");
		outbuf_escape(out, DIALECT_WORD, gmon->event);
		outbuf_printf(out, "/%" PRIu64, counters.all[i].count);
	}
}

void
stat_map_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	const struct gmons *gmons = stat->gmons;
	size_t file = 0;

	(void)profile;
	outbuf_puts(out, "MAP:\n");
	for (size_t i = 0; gmons != NULL && i < gmons->image_list->count; i++) {
		outbuf_puts(out, " \"");
		outbuf_escape(out, DIALECT_TERMINAL,
		    gmons->image_list->all[i].info->path);
		outbuf_puts(out, "\" => \"");
		outbuf_escape(out, DIALECT_TERMINAL, gmons->names[i]);
		outbuf_puts(out, "\"");
		for (; file < gmons->count && gmons->all[file].image == i;
		     file++)
			put_counters(out, &gmons->all[file]);
		outbuf_puts(out, "\n");
	}
}
