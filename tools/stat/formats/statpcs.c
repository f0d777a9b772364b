/* pmcstat -m: each sample's leaf, with its symbol and that symbol's extent. */
#include <errno.h>

#include "tools/formats/digits.h"
#include "tools/formats/escape.h"
#include "tools/formats/records/namedpcs.h"

#include "statstyle.h"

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
