/* Heads each section with the row that the top table would have. */
#include <errno.h>

#include "sections.h"
#include "tools/formats/phrases.h"

void
section_start_remark(const struct columns *columns)
{
	text_printf(columns->out, "%*s", 2 * cell_width(columns), "");
}

static void
put_subject(const struct columns *columns, const struct frames *frames,
    const struct subject *subject)
{
	const struct frame *frame = &frames->all[subject->first];

	columns_put_score(columns, subject->score);
	columns_paint(columns, PAINT_BOLD);
	if (frame->level > 0)
		text_escape(columns->out, DIALECT_TERMINAL, frame->name);
	else
		describe_frame(columns->out, DIALECT_TERMINAL, frames, frame);
	columns_paint(columns, PAINT_OFF);
	if (frame->image != NULL) {
		text_puts(columns->out, " in ");
		describe_path(columns->out, frame->image,
		    "a file with no path");
	}
	text_puts(columns->out, "\n");
}

static void
put_all(struct text *out, const struct study *study, const struct view *view,
    const struct subjects *subjects, section_function *put, void *context)
{
	struct columns columns = columns_start(out, study, view);

	columns_paint(&columns, PAINT_BOLD);
	columns_put_heading(&columns);
	text_puts(out, "function");
	columns_paint(&columns, PAINT_OFF);
	for (size_t i = 0; i < subjects->count && out->error == 0 &&
	     view->trouble->kind == TROUBLE_NONE;
	     i++) {
		text_puts(out, "\n");
		put_subject(&columns, &study->frames, &subjects->all[i]);
		put(&columns, study, &subjects->all[i], context);
	}
	if (subjects->more > 0)
		text_printf(out, "\n[%zu more match; --rows 0 shows all]\n",
		    subjects->more);
}

void
sections_put(struct text *out, const struct study *study,
    const struct view *view, section_function *put, void *context)
{
	struct subjects subjects;

	if (!subjects_find(&subjects, &study->frames,
		stacks_of_group(&study->stacks, 0), view->subject, view->rows))
		text_fail(out, ENOMEM);
	else if (subjects.count == 0 && study->series->samples > 0)
		view->trouble->kind = TROUBLE_NO_MATCH;
	else
		put_all(out, study, view, &subjects, put, context);
	subjects_release(&subjects);
}
