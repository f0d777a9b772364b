/* Records as a log again, byte for byte. */
#include "render.h"

void
log_render(struct outbuf *out, const struct pmclog_record *record,
    const struct record_style *style)
{
	if (record->type == PMCLOG_TYPE_INITIALIZE) {
		const struct pmclog_part *part = pmclog_file_part(style->log,
		    record->part);

		if (part->header != NULL)
			outbuf_put(out, part->header, part->header_size);
	}
	outbuf_put(out, record->bytes, record->length);
}
