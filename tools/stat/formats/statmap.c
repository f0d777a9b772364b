/* pmcstat -M: each image's gmon file, and its samples on each counter. */
#include <inttypes.h>

#include "gmons.h"
#include "statstyle.h"
#include "tools/formats/escape.h"

static void
put_counters(struct text *text, const struct gmon *gmon)
{
	struct marks counters = gmon->marks[MARK_COUNTER];

	for (size_t i = 0; i < counters.count; i++) {
		text_puts(text, " ");
		text_escape(text, DIALECT_WORD, gmon->event);
		text_printf(text, "/%" PRIu64, counters.all[i].count);
	}
}

void
stat_map_write(struct text *text, const struct profile *profile,
    const struct style *style)
{
	const struct gmons *gmons = style->stat->gmons;
	size_t file = 0;

	(void)profile;
	text_puts(text, "MAP:\n");
	for (size_t i = 0; gmons != NULL && i < gmons->inventory->count; i++) {
		text_puts(text, " \"");
		text_escape(text, DIALECT_TERMINAL,
		    gmons->inventory->all[i].info->path);
		text_puts(text, "\" => \"");
		text_escape(text, DIALECT_TERMINAL, gmons->names[i]);
		text_puts(text, "\"");
		for (; file < gmons->count && gmons->all[file].image == i;
		     file++)
			put_counters(text, &gmons->all[file]);
		text_puts(text, "\n");
	}
}
