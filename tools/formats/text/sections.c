/* SPDX-License-Identifier: BSD-2-Clause */
/* Heads each section with the row that the top table would have. */
#include <errno.h>

#include "tools/formats/phrases.h"

#include "sections.h"

void
section_start_remark(const struct columns *columns)
{
	outbuf_printf(columns->out, "%*s", (int)columns_width(columns), "");
}

/* In a comparison by address, each build has its own match of a function. */
static struct figures
figures_of_subject(const struct report *report, const struct matches *matches,
    const struct match *subject)
{
	const struct frame *frames = report->profile.frames.all;
	struct score sums[2] = { 0 };

	for (const struct match *match = matches->all;
	     match < matches->all + matches->count; match++) {
		if (match != subject &&
		    (compare_images(frames[match->first].image,
			 frames[subject->first].image) == 0 ||
			strcmp(frames[match->first].name,
			    frames[subject->first].name) != 0))
			continue;
		for (int side = 0; side < 2; side++) {
			struct score score = match_score(match, side);

			sums[side].self += score.self;
			sums[side].total += score.total;
		}
	}
	return (figures_of(report, sums[0], sums[1]));
}

static void
put_subject(const struct columns *columns, const struct matches *matches,
    const struct match *subject)
{
	const struct frames *frames = &columns->report->profile.frames;
	const struct frame *frame = &frames->all[subject->first];

	if (report_has_base(columns->report)) {
		struct figures figures = figures_of_subject(columns->report,
		    matches, subject);

		columns_put_figures(columns, &figures);
	} else {
		columns_put_score(columns, subject->score);
	}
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
		put_subject(&columns, matches, &matches->all[i]);
		put(&columns, report, &matches->all[i], context);
	}
	if (matches->more > 0)
		outbuf_printf(out, "\n[%zu more match; --rows 0 shows all]\n",
		    matches->more);
	columns_put_footer(&columns);
}

void
sections_put(struct outbuf *out, const struct report *report,
    const struct view *view, section_function *put, void *context)
{
	struct matches matches;

	if (!matches_find(&matches, &report->profile.frames,
		(struct stack_range){ .all = report->profile.stacks.all,
		    .count = report->profile.stacks.count },
		view->subject, view->rows))
		outbuf_fail(out, ENOMEM);
	else if (matches.count == 0 && report->series->samples > 0)
		view->failure->kind = FAILURE_NO_MATCH;
	else
		put_all(out, report, view, &matches, put, context);
	matches_release(&matches);
}
