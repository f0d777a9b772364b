/* SPDX-License-Identifier: BSD-2-Clause */
/* Says what was compared, how the whole changed, and whether anything did. */
#include <math.h>
#include <stdio.h>

#include "tools/report/report.h"

#include "caption.h"
#include "columns.h"
#include "comparison.h"
#include "phrases.h"

enum {
	LINE_MEASURE,
	LINE_WHOLE,
	LINE_RESULT,
	LINE_UNMATCHED
};

#define UNMATCHED_SHOWN 3

size_t
comparison_lines(const struct report *report)
{
	if (!report_has_base(report))
		return (0);
	return (LINE_UNMATCHED + (report->comparison.unmatched.count > 0));
}

struct amount_text
amount_in_words(double value)
{
	struct amount_text amount;

	snprintf(amount.text, sizeof(amount.text), "%.*f",
	    value < 100 && fabs(value - round(value)) >= 0.005 ?
		(value < 1 ? 2 : 1) :
		0,
	    value);
	return (amount);
}

static bool
has_several_runs(const struct report *report)
{
	return (report->sides[0].batches.runs > 1 ||
	    report->sides[1].batches.runs > 1);
}

void
comparison_put_unit(struct outbuf *out, const struct report *report)
{
	outbuf_printf(out, "%ss%s",
	    unit_of(&report->series[report->series[0].total == 0]),
	    report->comparison.measure == MEASURE_PER_SECOND ? " a second" :
		has_several_runs(report)		     ? " a run" :
							       "");
}

static void
put_measure(struct outbuf *out, const struct report *report)
{
	enum measure measure = report->comparison.measure;

	outbuf_printf(out, "compared %s%s",
	    measure == MEASURE_PER_SECOND ? "" : "by ",
	    measure == MEASURE_PER_SECOND ? "per second" :
					    measure_words[measure]);
	if (report->options->measure == MEASURE_DEFAULT) {
		if (measure == MEASURE_TOTAL)
			outbuf_puts(out,
			    ", as each log holds a command's whole run");
		else if (wholes_are_comparable(report))
			outbuf_puts(out,
			    ", as not every log holds a command's whole run; see --measure");
		else
			outbuf_puts(out, ", as not every log gives its rate");
	}
}

static void
put_growth(struct outbuf *out, double now, double before)
{
	double growth;

	if (before == 0) {
		outbuf_puts(out, now == 0 ? "+0.00%" : "up from nothing");
		return;
	}
	growth = 100 * (now - before) / before;
	outbuf_printf(out, "%+.2f%%", fabs(growth) < 0.005 ? 0 : growth);
}

/* Shares leave each side in its own unit, so their wholes may need events. */
static const char *
find_wholes(const struct report *report, double wholes[2])
{
	const struct series *series = report->series;
	bool needs_events = series[0].rate != 0 && series[1].rate != 0 &&
	    series[0].rate != series[1].rate;
	bool is_comparable = wholes_are_comparable(report);

	for (int i = 0; i < 2; i++)
		wholes[i] = !is_comparable ? (double)series[i].samples :
					     (double)series[i].total *
			(needs_events ? (double)series[i].rate : 1);
	if (!is_comparable)
		return ("sample");
	return (needs_events ? "event" :
			       unit_of(&series[series[0].total == 0]));
}

static void
put_whole(struct outbuf *out, const struct report *report)
{
	const struct report_input *sides = report->sides;
	enum measure measure = report->comparison.measure;
	bool per_second = measure == MEASURE_PER_SECOND;
	double wholes[2], values[2];
	const char *unit = find_wholes(report, wholes);

	for (int i = 0; i < 2; i++)
		values[i] = wholes[i] /
		    (per_second ? sides[i].extent.seconds :
				  fmax((double)sides[i].batches.runs, 1));
	outbuf_puts(out, "the whole: ");
	put_growth(out, values[0], values[1]);
	outbuf_printf(out, ", from %s to %s %ss%s",
	    amount_in_words(values[1]).text, amount_in_words(values[0]).text,
	    unit,
	    per_second			 ? " a second" :
		has_several_runs(report) ? " a run" :
					   "");
	if (measure != MEASURE_SHARE && report->comparison.whole.is_noise)
		outbuf_puts(out, ", within noise");
	if (measure == MEASURE_SHARE && has_seconds(report)) {
		outbuf_puts(out, "; per second ");
		put_growth(out, wholes[0] / sides[0].extent.seconds,
		    wholes[1] / sides[1].extent.seconds);
	}
	if (report->series[0].rates.has_unknown ||
	    report->series[1].rates.has_unknown)
		outbuf_puts(out, " (if the sampling rates were equal)");
}

static void
put_result(struct outbuf *out, const struct report *report)
{
	const struct comparison *comparison = &report->comparison;
	size_t count = comparison->changed_frames;
	const char *row = rows_are(report);

	if (count > 0)
		outbuf_printf(out, "%zu %s%s", count, row,
		    count > 1 && row[strlen(row) - 1] == 's' ? "es" :
							       plural(count));
	else if (comparison->unmatched.count > 0)
		outbuf_puts(out, "none of what can be compared");
	else if (comparison->measure == MEASURE_SHARE)
		outbuf_puts(out,
		    whole_is_steady(report) ? "nothing" : "no share");
	else
		outbuf_puts(out,
		    comparison->whole.is_noise ? "nothing" : "only the whole");
	outbuf_puts(out, " changed beyond the noise ");
	if (has_several_runs(report))
		outbuf_puts(out, "between runs");
	else if (report->sides[0].batches.are_slices ||
	    report->sides[1].batches.are_slices)
		outbuf_puts(out, "between slices of time");
	else
		outbuf_puts(out, "of sampling");
	if (count > 0 && !has_several_runs(report) &&
	    comparison->measure == MEASURE_TOTAL)
		outbuf_puts(out, "; more runs would show how much runs vary");
}

static void
put_unmatched(struct outbuf *out, enum dialect dialect,
    const struct unmatched *unmatched)
{
	outbuf_puts(out, "functions not compared, for lack of names: ");
	for (size_t i = 0; i < unmatched->count; i++) {
		if (i == UNMATCHED_SHOWN) {
			outbuf_printf(out, " and %zu more",
			    unmatched->count - i);
			break;
		}
		outbuf_puts(out, i == 0 ? "" : ", ");
		outbuf_escape_within(out, dialect, unmatched->all[i].label, 32);
		outbuf_puts(out,
		    unmatched->all[i].is_base ? " in the base" :
						" in the new log");
	}
}

void
comparison_put_line(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t line)
{
	if (line == LINE_MEASURE)
		put_measure(out, report);
	else if (line == LINE_WHOLE)
		put_whole(out, report);
	else if (line == LINE_RESULT)
		put_result(out, report);
	else
		put_unmatched(out, dialect, &report->comparison.unmatched);
}
