/* SPDX-License-Identifier: BSD-2-Clause */
/* The columns of figures and names that the views for a terminal share. */
#pragma once

#include "tools/report/scores.h"

#include "view.h"

struct columns {
	struct outbuf *out;
	const struct view *view;
	const struct report *report;
	const struct series *series;
	int digits; /* of a count */

	/* In a comparison with a base. */
	int base_digits, percent_width;

	size_t label_widths[LABEL_KINDS]; /* of tuples */
};

/* What a row shows. Without a base, it has only the first score. */
struct figures {
	struct score scores[2];
	struct change self, total;
	bool is_blank[2]; /* nothing is known of that side */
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

/* Self and total. In a comparison, those of both sides and their changes. */
void columns_put_heading(const struct columns *columns);
size_t columns_width(const struct columns *columns);

/* The last has a dot for a zero. Neither is for a comparison. */
void columns_put_score(const struct columns *columns, struct score score);
void columns_put_sparse(const struct columns *columns, struct score score);

/* As columns_put_sparse(), or for a comparison. */
void columns_put_figures(const struct columns *columns,
    const struct figures *figures);

/* The same for a row that sums up others, and so has no total. */
void columns_put_rest(const struct columns *columns, const uint64_t selves[2],
    struct change change);

/* Says what the figures of a comparison are. Otherwise it writes nothing. */
void columns_put_footer(const struct columns *columns);

/* Figures whose changes are tested against the noise of sampling alone. */
struct figures figures_of(const struct report *report, struct score first,
    struct score second);

/*
 * Writes the name of `frame`, to fit a row that has `used` columns already, and
 * what tells it from its namesakes.
 */
void columns_put_name(const struct columns *columns, const struct frame *frame,
    size_t used);

/* The heading of a table's names. */
void columns_put_name_heading(const struct columns *columns);

/* What a table's rows are, in the singular. */
const char *rows_are(const struct report *report);
