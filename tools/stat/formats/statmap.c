/* pmcstat -M: each image's gmon file, and its samples on each counter. */
#include <inttypes.h>

#include "gmons.h"
#include "statstyle.h"
#include "tools/formats/escape.h"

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
