/* Names a chain as a profile would. */
#include <errno.h>
#include <stdlib.h>

#include "namedpcs.h"

void
put_named_pcs(struct text *text, const struct pmclog_record *sample,
    const struct style *style,
    void (*put)(struct text *, const struct named_pc *))
{
	struct pmcimage_place places[PMCLOG_DEPTH_MAX];

	pmcimage_locate_chain(pmcimage_view_of(style->timeline, sample),
	    sample->pcs, sample->depth, places);
	for (uint32_t i = 0; i < sample->depth; i++) {
		struct named_pc pc = { sample, i,
			places[i].vaddr + places[i].is_return,
			frame_at(places[i]) };

		if (pc.frame.name == NULL) {
			text_fail(text, ENOMEM);
			return;
		}
		put(text, &pc);
		free(pc.frame.name);
	}
}
