/* Says what was compared, how the whole changed, and whether anything did. */
#include <math.h>
#include <stdio.h>

#include "tools/report/change.h"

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
comparison_lines(const struct study *study)
{
	if (study->pairing != PAIRING_BASE)
		return (0);
	return (LINE_UNMATCHED + (study->comparison.unmatched.count > 0));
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
has_several_runs(const struct study *study)
{
	return (study->sides[0].batches.runs > 1 ||
	    study->sides[1].batches.runs > 1);
}

void
comparison_put_unit(struct text *text, const struct study *study)
{
	text_printf(text, "%ss%s",
	    unit_of(&study->series[study->series[0].total == 0]),
	    study->comparison.measure == MEASURE_PER_SECOND ? " a second" :
		has_several_runs(study)			    ? " a run" :
							      "");
}

static void
put_measure(struct text *text, const struct study *study)
{
	enum measure measure = study->comparison.measure;

	text_printf(text, "compared %s%s",
	    measure == MEASURE_PER_SECOND ? "" : "by ",
	    measure == MEASURE_PER_SECOND ? "per second" :
					    measure_words[measure]);
	if (study->shape->measure == MEASURE_DEFAULT) {
		if (measure == MEASURE_TOTAL)
			text_puts(text,
			    ", as each log holds a command's whole run");
		else if (wholes_are_comparable(study))
			text_puts(text,
			    ", as not every log holds a command's whole run; see --measure");
		else
			text_puts(text, ", as not every log gives its rate");
	}
}

static void
put_growth(struct text *text, double now, double before)
{
	double growth;

	if (before == 0) {
		text_puts(text, now == 0 ? "+0.00%" : "up from nothing");
		return;
	}
	growth = 100 * (now - before) / before;
	text_printf(text, "%+.2f%%", fabs(growth) < 0.005 ? 0 : growth);
}

/* Shares leave each side in its own unit, so their wholes may need events. */
static const char *
find_wholes(const struct study *study, double wholes[2])
{
	const struct series *series = study->series;
	bool needs_events = series[0].rate != 0 && series[1].rate != 0 &&
	    series[0].rate != series[1].rate;
	bool is_comparable = wholes_are_comparable(study);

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
put_whole(struct text *text, const struct study *study)
{
	const struct side *sides = study->sides;
	enum measure measure = study->comparison.measure;
	bool per_second = measure == MEASURE_PER_SECOND;
	double wholes[2], values[2];
	const char *unit = find_wholes(study, wholes);

	for (int i = 0; i < 2; i++)
		values[i] = wholes[i] /
		    (per_second ? sides[i].extent.seconds :
				  fmax((double)sides[i].batches.runs, 1));
	text_puts(text, "the whole: ");
	put_growth(text, values[0], values[1]);
	text_printf(text, ", from %s to %s %ss%s",
	    amount_in_words(values[1]).text, amount_in_words(values[0]).text,
	    unit,
	    per_second			? " a second" :
		has_several_runs(study) ? " a run" :
					  "");
	if (measure != MEASURE_SHARE && study->comparison.whole.is_noise)
		text_puts(text, ", within noise");
	if (measure == MEASURE_SHARE && has_seconds(study)) {
		text_puts(text, "; per second ");
		put_growth(text, wholes[0] / sides[0].extent.seconds,
		    wholes[1] / sides[1].extent.seconds);
	}
	if (study->series[0].lacks_rate || study->series[1].lacks_rate)
		text_puts(text, " (if the sampling rates were equal)");
}

static void
put_result(struct text *text, const struct study *study)
{
	const struct comparison *comparison = &study->comparison;
	size_t count = comparison->changed_frames;
	const char *row = rows_are(study);

	if (count > 0)
		text_printf(text, "%zu %s%s", count, row,
		    count > 1 && row[strlen(row) - 1] == 's' ? "es" :
							       plural(count));
	else if (comparison->unmatched.count > 0)
		text_puts(text, "none of what can be compared");
	else if (comparison->measure == MEASURE_SHARE)
		text_puts(text,
		    whole_is_steady(study) ? "nothing" : "no share");
	else
		text_puts(text,
		    comparison->whole.is_noise ? "nothing" : "only the whole");
	text_puts(text, " changed beyond the noise ");
	if (has_several_runs(study))
		text_puts(text, "between runs");
	else if (study->sides[0].batches.are_slices ||
	    study->sides[1].batches.are_slices)
		text_puts(text, "between slices of time");
	else
		text_puts(text, "of sampling");
	if (count > 0 && !has_several_runs(study) &&
	    comparison->measure == MEASURE_TOTAL)
		text_puts(text, "; more runs would show how much runs vary");
}

static void
put_unmatched(struct text *text, enum dialect dialect,
    const struct unmatched *unmatched)
{
	text_puts(text, "functions not compared, for lack of names: ");
	for (size_t i = 0; i < unmatched->count; i++) {
		if (i == UNMATCHED_SHOWN) {
			text_printf(text, " and %zu more",
			    unmatched->count - i);
			break;
		}
		text_puts(text, i == 0 ? "" : ", ");
		text_escape_within(text, dialect, unmatched->all[i].label, 32);
		text_puts(text,
		    unmatched->all[i].is_base ? " in the base" :
						" in the new log");
	}
}

void
comparison_put_line(struct text *text, enum dialect dialect,
    const struct study *study, size_t line)
{
	if (line == LINE_MEASURE)
		put_measure(text, study);
	else if (line == LINE_WHOLE)
		put_whole(text, study);
	else if (line == LINE_RESULT)
		put_result(text, study);
	else
		put_unmatched(text, dialect, &study->comparison.unmatched);
}
