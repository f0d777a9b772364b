/* SPDX-License-Identifier: BSD-2-Clause */
/* The top table of a comparison: what has changed since the base. */
#include <errno.h>

#include "libpmclog/support/array.h"
#include "tools/formats/columns.h"
#include "tools/formats/formats.h"

struct choice {
	struct changes changes;
	const struct frames *frames;
	bool *shown; /* by frame */
	size_t count;
};

static bool
has_base_only(const struct changed_frame *frame)
{
	return (frame->scores[0].total == 0);
}

/* Shows the first changes, until there are `rows`. */
static void
show_first(struct choice *choice, size_t rows, bool only_vanished)
{
	for (size_t i = 0; i < choice->changes.count && choice->count < rows;
	     i++) {
		const struct changed_frame *row = &choice->changes.all[i];
		bool *shown = &choice->shown[row->frame - choice->frames->all];

		if (*shown || (only_vanished && !has_base_only(row)))
			continue;
		*shown = true;
		choice->count++;
	}
}

static int
by_frame(const void *left, const void *right)
{
	const struct changed_frame *a = left, *b = right;

	return (COMPARE(a->frame, b->frame));
}

/*
 * Five eighths of the rows are the largest by self, up to one the largest that
 * only the base has, and the rest the largest by total.
 */
static void
choose(struct choice *choice, size_t rows)
{
	struct changes changes = choice->changes;

	if (rows == 0)
		rows = changes.count;
	show_first(choice, rows - rows * 3 / 8, false);
	qsort(changes.all, changes.count, sizeof(*changes.all),
	    changes_by_total);
	show_first(choice, choice->count + rows / 8, true);
	show_first(choice, rows, false);
	qsort(changes.all, changes.count, sizeof(*changes.all),
	    changes_by_self);
}

static void
put_row(const struct columns *columns, const struct changed_frame *row)
{
	struct outbuf *out = columns->out;

	columns_put_figures(columns,
	    &(struct figures){ .scores = { row->scores[0], row->scores[1] },
		.self = row->self,
		.total = row->total });
	columns_put_name(columns, row->frame, columns_width(columns));
	if (row->is_unmatched)
		outbuf_puts(out, " [functions not compared]");
	else if (has_base_only(row))
		outbuf_puts(out, " [vanished]");
	else if (row->scores[1].total == 0)
		outbuf_puts(out, " [new]");
	outbuf_puts(out, "\n");
}

static void
put_table(const struct columns *columns, const struct choice *choice)
{
	uint64_t selves[2] = { 0 };

	columns_paint(columns, PAINT_BOLD);
	columns_put_heading(columns);
	columns_put_name_heading(columns);
	columns_paint(columns, PAINT_OFF);
	outbuf_puts(columns->out, "\n");
	for (size_t i = 0; i < choice->changes.count; i++) {
		const struct changed_frame *row = &choice->changes.all[i];

		if (choice->shown[row->frame - choice->frames->all]) {
			put_row(columns, row);
		} else {
			selves[0] += row->scores[0].self;
			selves[1] += row->scores[1].self;
		}
	}
	if (choice->count < choice->changes.count) {
		columns_put_rest(columns, selves,
		    change_of_others(columns->report, choice->shown));
		outbuf_printf(columns->out, "[%zu more]\n",
		    choice->changes.count - choice->count);
	}
	columns_put_footer(columns);
}

void
changes_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct columns columns = columns_start(out, report, view);
	struct choice choice = { .changes = changes_find(report),
		.frames = &report->profile.frames,
		.shown = array_new(report->profile.frames.count,
		    sizeof(bool)) };

	if (choice.shown == NULL || choice.changes.all == NULL) {
		outbuf_fail(out, ENOMEM);
	} else {
		choose(&choice, view->rows);
		if (report_is_by_time(report) && !report->options->makes_tuples)
			qsort(choice.changes.all, choice.changes.count,
			    sizeof(*choice.changes.all), by_frame);
		put_table(&columns, &choice);
	}
	free(choice.changes.all);
	free(choice.shown);
}
