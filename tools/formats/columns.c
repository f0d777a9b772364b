/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes shares and counts in line. */
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "caption.h"
#include "columns.h"
#include "phrases.h"

/* A name may take this many columns, however little room its row has. */
#define NAME_COLUMNS_MIN 40

#define SHARE_WIDTH 7
#define GAP 2

/* In percent. */
#define HOT 10
#define WARM 3

struct columns
columns_for(struct outbuf *out, const struct report *report,
    const struct view *view, size_t series)
{
	int digits = snprintf(NULL, 0, "%" PRIu64,
	    report->series[series].total);
	int least = report->series_count > 1 ? (int)strlen("total") : 9;

	return ((struct columns){ .out = out,
	    .view = view,
	    .series = &report->series[series],
	    .digits = MAX(digits, least) });
}

struct columns
columns_start(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	caption_put(out, DIALECT_TERMINAL, report, "", "\n");
	outbuf_puts(out, "\n");
	return (columns_for(out, report, view, 0));
}

void
columns_paint(const struct columns *columns, const char *attribute)
{
	if (columns->view->in_colour)
		outbuf_printf(columns->out, "\033[%sm", attribute);
}

int
cell_width(const struct columns *columns)
{
	return (SHARE_WIDTH + 1 + columns->digits + GAP);
}

void
cell_put(const struct columns *columns, uint64_t count)
{
	outbuf_printf(columns->out, "%*.2f%% %*" PRIu64 "%*s", SHARE_WIDTH - 1,
	    percent(count, columns->series->total), columns->digits, count, GAP,
	    "");
}

void
cell_put_words(const struct columns *columns, const char *share,
    const char *count)
{
	outbuf_printf(columns->out, "%*s %*s%*s", SHARE_WIDTH, share,
	    columns->digits, count, GAP, "");
}

void
columns_put_heading(const struct columns *columns)
{
	cell_put_words(columns, "self%", "self");
	cell_put_words(columns, "total%", "total");
}

static void
put_self(const struct columns *columns, uint64_t self)
{
	double share = percent(self, columns->series->total);

	if (share >= WARM)
		columns_paint(columns, share >= HOT ? PAINT_RED : PAINT_YELLOW);
	cell_put(columns, self);
	if (share >= WARM)
		columns_paint(columns, PAINT_OFF);
}

void
columns_put_score(const struct columns *columns, struct score score)
{
	put_self(columns, score.self);
	cell_put(columns, score.total);
}

void
columns_put_sparse(const struct columns *columns, struct score score)
{
	if (score.self == 0)
		cell_put_words(columns, ".", ".");
	else
		put_self(columns, score.self);
	if (score.total == 0)
		cell_put_words(columns, ".", ".");
	else
		cell_put(columns, score.total);
}

const char *
rows_are(const struct report *report)
{
	const struct report_options *options = report->options;

	if (options->grain == GRAIN_LABELS)
		return (label_words[options->labels[0]]);
	return (options->grain == GRAIN_IMAGES ? "image" : "function");
}

void
columns_put_name(const struct columns *columns, const struct frame *frame,
    size_t used)
{
	const struct view *view = columns->view;

	short_names_put(columns->out, DIALECT_TERMINAL, view->short_names,
	    frame,
	    (struct name_room){
		.wanted = MAX(NAME_COLUMNS_MIN,
		    view->columns - MIN(view->columns, used)) });
}
