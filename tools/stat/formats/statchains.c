/* pmcstat -a: each sample's frames, with their files and lines. */
#include <inttypes.h>

#include "tools/formats/digits.h"
#include "tools/formats/phrases.h"
#include "tools/formats/records/namedpcs.h"

static void
describe_pc(struct text *out, const struct named_pc *pc,
    const struct style *style)
{
	const struct pmcimage_frame *frame = &pc->frames[pc->count - 1];
	const char *file = frame->position.file;

	(void)style;
	if (!pc->is_named || pc->image->is_marker) {
		TEXT_PUT(out, " <unknown> ??:0\n");
		return;
	}
	TEXT_PUT(out, " ");
	describe_symbol(out, frame->symbol);
	TEXT_PUT(out, " ");
	text_escape(out, DIALECT_TERMINAL, file == NULL ? "??" : file);
	text_printf(out, ":%" PRIu32 "\n", frame->position.line);
}

void
stat_chains_render(struct text *out, const struct pmclog_record *record,
    const struct style *style)
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	if (!pmclog_is_sample(record))
		return;
	locate_sample(style, record, places);
	for (uint32_t i = 0; i < record->depth; i++) {
		text_address(out, record->pcs[i]);
		put_named_pc(out, places[i], style, describe_pc);
	}
	TEXT_PUT(out, "--\n");
}
