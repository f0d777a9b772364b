/* SPDX-License-Identifier: BSD-2-Clause */
/* Heads each section with the row that the top table would have. */
#include <errno.h>

#include "tools/formats/phrases.h"

#include "sections.h"

void
section_start_remark(const struct columns *columns)
{
	outbuf_printf(columns->out, "%*s", 2 * cell_width(columns), "");
}

static void
put_subject(const struct columns *columns, const struct frames *frames,
    const struct match *subject)
{
	const struct frame *frame = &frames->all[subject->first];

	columns_put_score(columns, subject->score);
	columns_paint(columns, PAINT_BOLD);
	outbuf_escape(columns->out, DIALECT_TERMINAL, frame->name);
	if (frame->level == 0)
		describe_namesake(columns->out, DIALECT_TERMINAL, frames,
		    frame);
	columns_paint(columns, PAINT_OFF);
	if (frame->image != NULL) {
		outbuf_puts(columns->out, " in ");
		describe_path(columns->out, frame->image,
		    "a file with no path");
	}
	outbuf_puts(columns->out, "\n");
}

static void
put_all(struct outbuf *out, const struct report *report,
    const struct view *view, const struct matches *matches,
    section_function *put, void *context)
{
	struct columns columns = columns_start(out, report, view);

	columns_paint(&columns, PAINT_BOLD);
	columns_put_heading(&columns);
	outbuf_puts(out, "function");
	columns_paint(&columns, PAINT_OFF);
	for (size_t i = 0; i < matches->count && out->error == 0 &&
	     view->failure->kind == FAILURE_NONE;
	     i++) {
		outbuf_puts(out, "\n");
		put_subject(&columns, &report->profile.frames,
		    &matches->all[i]);
		put(&columns, report, &matches->all[i], context);
	}
	if (matches->more > 0)
		outbuf_printf(out, "\n[%zu more match; --rows 0 shows all]\n",
		    matches->more);
}

void
sections_put(struct outbuf *out, const struct report *report,
    const struct view *view, section_function *put, void *context)
{
	struct matches matches;

	if (!matches_find(&matches, &report->profile.frames,
		stacks_of_group(&report->profile.stacks, 0), view->subject,
		view->rows))
		outbuf_fail(out, ENOMEM);
	else if (matches.count == 0 && report->series->samples > 0)
		view->failure->kind = FAILURE_NO_MATCH;
	else
		put_all(out, report, view, &matches, put, context);
	matches_release(&matches);
}
