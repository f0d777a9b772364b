/* SPDX-License-Identifier: BSD-2-Clause */
/* The top table of a comparison: what has changed since the base. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "tools/formats/columns.h"
#include "tools/formats/comparison.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"
#include "tools/report/report.h"

static bool
has_base_only(const struct changed_frame *frame)
{
	return (frame->scores[0].total == 0);
}

/*
 * The largest by total, then the largest that only the base has, then the
 * largest by self.
 */
static void
choose(struct changes changes, size_t rows, const struct frames *frames,
    bool *shown)
{
	size_t base_only = 0;

	qsort(changes.all, changes.count, sizeof(*changes.all),
	    changes_by_total);
	for (size_t i = 0; i < changes.count; i++) {
		bool is_wanted = has_base_only(&changes.all[i]) &&
		    base_only++ < rows;

		shown[changes.all[i].frame - frames->all] = rows == 0 ||
		    i < rows || is_wanted;
	}
	qsort(changes.all, changes.count, sizeof(*changes.all),
	    changes_by_self);
	for (size_t i = 0; i < changes.count && i < rows; i++)
		shown[changes.all[i].frame - frames->all] = true;
}

/* A percentage takes this many columns, or more if the whole grew tenfold. */
#define PERCENT_WIDTH 6

struct table_style {
	const struct report *report;
	struct columns columns[2];
	int percent_width;
};

static bool
shows_shares(const struct report *report)
{
	return (report->comparison.measure == MEASURE_SHARE);
}

static void
put_percent(const struct table_style *style, size_t series, uint64_t count)
{
	const struct report *report = style->report;

	outbuf_printf(style->columns->out, "%*.2f%% ", style->percent_width,
	    shows_shares(report) ?
		percent(count, report->series[series].total) :
		percent_of_base(report, series, count));
}

static void
put_self(const struct table_style *style, size_t series, uint64_t count)
{
	const struct columns *columns = &style->columns[series];

	put_percent(style, series, count);
	if (shows_shares(style->report))
		outbuf_printf(columns->out, "%*" PRIu64 "  ", columns->digits,
		    count);
	else
		outbuf_printf(columns->out, "%*s  ", columns->digits,
		    amount_in_words(value_of(style->report, series, count))
			.text);
}

static void
put_change(const struct table_style *style, struct change change)
{
	const struct columns *columns = style->columns;

	columns_paint(columns,
	    change.is_noise	  ? PAINT_FAINT :
		change.points > 0 ? PAINT_RED :
				    PAINT_BLUE);
	outbuf_printf(columns->out, "%+*.2f%c", style->percent_width + 1,
	    fabs(change.points) < 0.005 ? 0 : change.points,
	    change.is_noise ? '~' : ' ');
	columns_paint(columns, PAINT_OFF);
	outbuf_puts(columns->out, " ");
}

static void
put_heading(const struct table_style *style)
{
	const struct columns *columns = style->columns;
	int width = style->percent_width + 1;

	columns_paint(columns, PAINT_BOLD);
	outbuf_printf(columns->out, "%*s %*s  %*s %*s  ", width, "base%",
	    columns[1].digits, "base", width, "self%", columns[0].digits,
	    "self");
	outbuf_printf(columns->out, "%*s  %*s %*s %*s  %s", width, "change",
	    width, "base%", width, "total%", width, "change",
	    rows_are(style->report));
	columns_paint(columns, PAINT_OFF);
	outbuf_puts(columns->out, "\n");
}

static void
put_row(const struct table_style *style, const struct changed_frame *row)
{
	struct outbuf *out = style->columns->out;

	put_self(style, 1, row->scores[1].self);
	put_self(style, 0, row->scores[0].self);
	put_change(style, row->self);
	put_percent(style, 1, row->scores[1].total);
	put_percent(style, 0, row->scores[0].total);
	put_change(style, row->total);
	columns_put_name(style->columns, row->frame,
	    6 * (size_t)(style->percent_width + 3) + style->columns[0].digits +
		style->columns[1].digits);
	if (row->is_unmatched)
		outbuf_puts(out, " [functions not compared]");
	else if (has_base_only(row))
		outbuf_puts(out, " [vanished]");
	else if (row->scores[1].total == 0)
		outbuf_puts(out, " [new]");
	outbuf_puts(out, "\n");
}

static void
put_rows(const struct table_style *style, struct changes changes,
    const bool *shown)
{
	const struct report *report = style->report;
	int width = style->percent_width + 1;
	uint64_t selves[2] = { 0 };
	size_t others = 0;

	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_frame *row = &changes.all[i];

		if (shown[row->frame - report->profile.frames.all]) {
			put_row(style, row);
			continue;
		}
		others++;
		selves[0] += row->scores[0].self;
		selves[1] += row->scores[1].self;
	}
	if (others == 0)
		return;
	put_self(style, 1, selves[1]);
	put_self(style, 0, selves[0]);
	put_change(style, change_of_others(report, shown));
	outbuf_printf(style->columns->out, "%*s %*s %*s  [%zu more]\n", width,
	    "-", width, "-", width, "-", others);
}

static void
put_footer(struct outbuf *out, const struct report *report)
{
	if (shows_shares(report)) {
		outbuf_puts(out, "\nChanges are in points of share");
	} else {
		outbuf_puts(out, "\nCounts are ");
		comparison_put_unit(out, report);
		outbuf_puts(out,
		    ". Percentages and changes are of the base's whole");
	}
	outbuf_puts(out, "; ~ marks those within noise.\n");
}

static void
widen_for_values(struct table_style *style)
{
	const struct report *report = style->report;
	int width = snprintf(NULL, 0, "%.2f",
	    percent_of_base(report, 0, report->series[0].total));

	style->percent_width = MAX(width, PERCENT_WIDTH);
	for (size_t i = 0; i < nitems(style->columns); i++) {
		width = snprintf(NULL, 0, "%.0f",
		    value_of(report, i, report->series[i].total));
		style->columns[i].digits = MAX(style->columns[i].digits, width);
	}
}

void
changes_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct table_style style = { .report = report,
		.columns = { columns_start(out, report, view),
		    columns_for(out, report, view, 1) } };
	bool *shown = array_new(report->profile.frames.count, sizeof(*shown));
	struct changes changes = changes_find(report);

	if (shown == NULL || changes.all == NULL) {
		outbuf_fail(out, ENOMEM);
	} else {
		widen_for_values(&style);
		choose(changes, view->rows, &report->profile.frames, shown);
		put_heading(&style);
		put_rows(&style, changes, shown);
		put_footer(out, report);
	}
	free(changes.all);
	free(shown);
}
