/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes shares and counts in line. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "libpmclog/support/array.h"

#include "caption.h"
#include "columns.h"
#include "phrases.h"

/* A name may take this many columns, however little room its row has. */
#define NAME_COLUMNS_MIN 40

#define SHARE_WIDTH 7
#define GAP 2
#define BYTES_WIDTH ((int)sizeof("1023.9KiB") - 1)

/* In percent. */
#define HOT 10
#define WARM 3

static bool
shows_shares(const struct report *report)
{
	return (!report_has_base(report) ||
	    report->comparison.measure == MEASURE_SHARE);
}

/* As in 1.5MiB or 12B. With no blank, a row has as many fields as for samples.
 */
static struct amount_text
size_as_word(double bytes)
{
	struct size_words words = size_in_words(bytes);
	char *unit = strchr(words.text, ' ');
	struct amount_text amount;

	*unit++ = '\0';
	snprintf(amount.text, sizeof(amount.text), "%s%.3s", words.text,
	    strcmp(unit, "bytes") == 0 ? "B" : unit);
	return (amount);
}

/* A count as it is shown: in a comparison, perhaps for a run or a second. */
static struct amount_text
count_in_words(const struct report *report, size_t series, uint64_t count)
{
	double value = shows_shares(report) ? (double)count :
					      value_of(report, series, count);
	struct amount_text amount;

	if (series_counts_bytes(&report->series[series]))
		amount = size_as_word(value);
	else if (shows_shares(report))
		snprintf(amount.text, sizeof(amount.text), "%" PRIu64, count);
	else
		amount = amount_in_words(value);
	return (amount);
}

static int
digits_for(const struct report *report, size_t series)
{
	int digits = (int)strlen(count_in_words(report, series,
	    report->series[series].total)
				     .text);

	if (series_counts_bytes(&report->series[series]))
		return (BYTES_WIDTH);
	return (MAX(digits,
	    report->series_count > 1 ? (int)strlen("total") : 9));
}

static void
measure_labels(struct columns *columns)
{
	const struct report *report = columns->report;
	const struct tuples *tuples = &report->tuples;

	for (size_t i = 0; i + 1 < tuples->width; i++) {
		size_t *width = &columns->label_widths[i];

		*width = strlen(label_words[report->options->labels[i]]);
		for (uint32_t row = 0; row < tuples->keys.row_count; row++) {
			const uint32_t *parts = table_key(&tuples->keys, row);

			*width = MAX(*width,
			    escaped_columns(report->profile.frames.all[parts[i]]
						.name));
		}
	}
}

struct columns
columns_for(struct outbuf *out, const struct report *report,
    const struct view *view, size_t series)
{
	struct columns columns = { .out = out,
		.view = view,
		.report = report,
		.series = &report->series[series],
		.digits = digits_for(report, series) };

	if (report_has_base(report)) {
		/* It is wider if the whole has grown tenfold. */
		int width = snprintf(NULL, 0, "%.2f",
		    percent_of_base(report, 0, report->series[0].total));

		columns.percent_width = MAX(width, SHARE_WIDTH - 1);
		columns.base_digits = digits_for(report, 1);
	}
	measure_labels(&columns);
	return (columns);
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
	const struct report *report = columns->report;

	outbuf_printf(columns->out, "%*.2f%% %*s%*s", SHARE_WIDTH - 1,
	    percent(count, columns->series->total), columns->digits,
	    count_in_words(report, columns->series - report->series, count)
		.text,
	    GAP, "");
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
	int width = columns->percent_width + 1;

	if (!report_has_base(columns->report)) {
		cell_put_words(columns, "self%", "self");
		cell_put_words(columns, "total%", "total");
		return;
	}
	outbuf_printf(columns->out, "%*s %*s  %*s %*s  %*s  %*s %*s %*s  ",
	    width, "base%", columns->base_digits, "base", width, "self%",
	    columns->digits, "self", width, "change", width, "base%", width,
	    "total%", width, "change");
}

size_t
columns_width(const struct columns *columns)
{
	if (!report_has_base(columns->report))
		return (2 * (size_t)cell_width(columns));
	return (6 * (size_t)(columns->percent_width + 2) + columns->digits +
	    columns->base_digits + 6);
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

static void
put_percent(const struct columns *columns, size_t series, uint64_t count,
    const char *instead)
{
	const struct report *report = columns->report;

	if (instead != NULL)
		outbuf_printf(columns->out, "%*s ", columns->percent_width + 1,
		    instead);
	else
		outbuf_printf(columns->out, "%*.2f%% ", columns->percent_width,
		    shows_shares(report) ?
			percent(count, report->series[series].total) :
			percent_of_base(report, series, count));
}

static void
put_change(const struct columns *columns, struct change change,
    const char *instead)
{
	if (instead != NULL) {
		outbuf_printf(columns->out, "%*s  ", columns->percent_width + 1,
		    instead);
		return;
	}
	columns_paint(columns,
	    change.is_noise	  ? PAINT_FAINT :
		change.points > 0 ? PAINT_RED :
				    PAINT_BLUE);
	outbuf_printf(columns->out, "%+*.2f%c", columns->percent_width + 1,
	    fabs(change.points) < 0.005 ? 0 : change.points,
	    change.is_noise ? '~' : ' ');
	columns_paint(columns, PAINT_OFF);
	outbuf_puts(columns->out, " ");
}

/* What stands in for a side's figures, or NULL. */
static const char *
stand_in(const struct figures *figures, size_t series)
{
	if (figures->is_blank[series])
		return ("-");
	return (figures->scores[0].total + figures->scores[1].total == 0 ?
		"." :
		NULL);
}

static const char *
stand_in_for_change(const struct figures *figures)
{
	return (stand_in(figures, figures->is_blank[1]));
}

static void
put_selves(const struct columns *columns, const struct figures *figures)
{
	for (size_t series = 2; series-- > 0;) {
		const char *instead = stand_in(figures, series);
		uint64_t self = figures->scores[series].self;

		put_percent(columns, series, self, instead);
		outbuf_printf(columns->out, "%*s  ",
		    series == 0 ? columns->digits : columns->base_digits,
		    instead != NULL ?
			instead :
			count_in_words(columns->report, series, self).text);
	}
	put_change(columns, figures->self, stand_in_for_change(figures));
}

void
columns_put_figures(const struct columns *columns,
    const struct figures *figures)
{
	if (!report_has_base(columns->report)) {
		columns_put_sparse(columns, figures->scores[0]);
		return;
	}
	put_selves(columns, figures);
	for (size_t series = 2; series-- > 0;)
		put_percent(columns, series, figures->scores[series].total,
		    stand_in(figures, series));
	put_change(columns, figures->total, stand_in_for_change(figures));
}

void
columns_put_rest(const struct columns *columns, const uint64_t selves[2],
    struct change change)
{
	if (!report_has_base(columns->report)) {
		cell_put(columns, selves[0]);
		cell_put_words(columns, "-", "-");
		return;
	}
	put_selves(columns,
	    &(struct figures){ .scores = { { .self = selves[0], .total = 1 },
				   { .self = selves[1] } },
		.self = change });
	put_percent(columns, 1, 0, "-");
	put_percent(columns, 0, 0, "-");
	put_change(columns, change, "-");
}

void
columns_put_footer(const struct columns *columns)
{
	struct outbuf *out = columns->out;

	if (!report_has_base(columns->report))
		return;
	if (shows_shares(columns->report)) {
		outbuf_puts(out, "\nChanges are in points of share");
	} else {
		outbuf_puts(out, "\nCounts are ");
		comparison_put_unit(out, columns->report);
		outbuf_puts(out,
		    ". Percentages and changes are of the base's whole");
	}
	outbuf_puts(out, "; ~ marks those within noise.\n");
}

struct figures
figures_of(const struct report *report, struct score first, struct score second)
{
	struct figures figures = { .scores = { first, second } };

	if (report_has_base(report)) {
		figures.self = change_of(report, first.self, second.self);
		figures.total = change_of(report, first.total, second.total);
	}
	return (figures);
}

/* What the last part of a row is. */
static const char *
last_part(const struct report_options *options)
{
	static const char *const grains[] = { [GRAIN_FRAMES] = "function",
		[GRAIN_ADDRESSES] = "address",
		[GRAIN_IMAGES] = "image" };

	return (options->grain == GRAIN_LABELS ?
		label_words[options->labels[options->label_count - 1]] :
		grains[options->grain]);
}

const char *
rows_are(const struct report *report)
{
	return (report->options->makes_tuples ? "row" :
						last_part(report->options));
}

static size_t
put_label(const struct columns *columns, size_t index, const char *text)
{
	size_t width = columns->label_widths[index] + GAP;

	outbuf_escape(columns->out, DIALECT_TERMINAL, text);
	outbuf_printf(columns->out, "%*s", (int)(width - escaped_columns(text)),
	    "");
	return (width);
}

void
columns_put_name_heading(const struct columns *columns)
{
	const struct report *report = columns->report;

	for (size_t i = 0; i + 1 < report->tuples.width; i++)
		put_label(columns, i, label_words[report->options->labels[i]]);
	outbuf_puts(columns->out, last_part(report->options));
}

void
columns_put_name(const struct columns *columns, const struct frame *frame,
    size_t used)
{
	const struct frames *frames = &columns->report->profile.frames;
	const struct tuples *tuples = &columns->report->tuples;
	const uint32_t *parts = tuple_parts(tuples, frame - frames->all);
	const struct view *view = columns->view;

	if (parts != NULL) {
		for (size_t i = 0; i + 1 < tuples->width; i++)
			used += put_label(columns, i,
			    frames->all[parts[i]].name);
		frame = &frames->all[parts[tuples->width - 1]];
	}
	short_names_put(columns->out, DIALECT_TERMINAL, view->short_names,
	    frame,
	    (struct name_room){
		.wanted = MAX(NAME_COLUMNS_MIN,
		    view->columns - MIN(view->columns, used)) });
	describe_namesake(columns->out, DIALECT_TERMINAL, frames, frame);
}
