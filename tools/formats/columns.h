/* SPDX-License-Identifier: BSD-2-Clause */
/* The columns of self and total that the views for a terminal share. */
#pragma once

#include "tools/report/scores.h"

#include "view.h"

struct columns {
	struct outbuf *out;
	const struct view *view;
	const struct series *series;
	int digits; /* of a count */
};

/* Attributes for columns_paint(). */
#define PAINT_OFF ""
#define PAINT_BOLD "1"
#define PAINT_FAINT "2"
#define PAINT_RED "31"
#define PAINT_YELLOW "33"
#define PAINT_BLUE "34"

/* They are narrower where a view has several series. */
struct columns columns_for(struct outbuf *out, const struct report *report,
    const struct view *view, size_t series);

/* Writes the caption and a blank line. Returns the first series' columns. */
struct columns columns_start(struct outbuf *out, const struct report *report,
    const struct view *view);

/* It writes nothing unless the view is in colour. */
void columns_paint(const struct columns *columns, const char *attribute);

/* A cell is a share and a count, and ends in blanks. This is its width. */
int cell_width(const struct columns *columns);

void cell_put(const struct columns *columns, uint64_t count);
void cell_put_words(const struct columns *columns, const char *share,
    const char *count);

/* Two cells each. The last has a dot for a zero. */
void columns_put_heading(const struct columns *columns);
void columns_put_score(const struct columns *columns, struct score score);
void columns_put_sparse(const struct columns *columns, struct score score);

/* Writes the name of `frame`, to fit a row that has `used` columns already. */
void columns_put_name(const struct columns *columns, const struct frame *frame,
    size_t used);

/* The heading of a table's last column. */
const char *rows_are(const struct report *report);
