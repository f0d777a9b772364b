/* pmcstat -a: each sample's frames, with their files and lines. */
#include <inttypes.h>

#include "tools/formats/digits.h"
#include "tools/formats/phrases.h"
#include "tools/formats/records/namedpcs.h"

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
