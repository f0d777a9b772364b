/* pmcstat -m: each sample's leaf, with its symbol and that symbol's extent. */
#include <errno.h>

#include "tools/formats/digits.h"
#include "tools/formats/escape.h"
#include "tools/formats/records/namedpcs.h"

void
stat_pcs_render(struct text *out, const struct pmclog_record *record,
    const struct style *style)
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
		text_fail(out, ENOMEM);
	if (found <= 0)
		return;
	text_address(out, record->pcs[0]);
	TEXT_PUT(out, " ");
	text_escape(out, DIALECT_WORD, symbol.name);
	TEXT_PUT(out, " ");
	text_address(out, symbol.start);
	TEXT_PUT(out, " ");
	text_address(out, symbol.end);
	TEXT_PUT(out, "\n");
}
