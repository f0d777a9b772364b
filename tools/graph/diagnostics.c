/* Explains an empty study, qualifies a full one, and judges a comparison. */
#include <stdlib.h>

#include "tools/cli/message.h"
#include "tools/command/summary.h"
#include "tools/command/warnings.h"
#include "tools/formats/caption.h"
#include "tools/formats/comparison.h"
#include "tools/formats/phrases.h"
#include "tools/report/change.h"

#include "basehints.h"
#include "diagnostics.h"

#define REGRESSIONS_SHOWN 10

static void
note_removals(const struct report *report)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	for (size_t i = caption_headings(report); i < caption_lines(report);
	     i++) {
		line.size = 0;
		caption_put_line(&line, DIALECT_RAW, report, i);
		note("%s", outbuf_string(&line));
	}
	free(line.bytes);
}

static void
warn_of_patterns(const struct report *report)
{
	for (int reason = 0; reason < REASONS; reason++) {
		const char *pattern = pattern_for(&report->shape->filter,
		    reason);

		if (pattern != NULL && (report->matched & 1 << reason) == 0)
			warning(
			    "%s '%s' matches no function, source file or image",
			    option_for(reason), pattern);
	}
}

/* The first series that has nothing and must have something, or NULL. */
static const struct series *
empty_series(const struct report *report)
{
	bool has_any = false;

	for (size_t i = 0; i < report->series_count; i++) {
		bool has_answer = series_has_answer(report, &report->series[i]);

		if (!has_answer && report_is_paired(report))
			return (&report->series[i]);
		has_any |= has_answer;
	}
	return (has_any ? NULL : report->series);
}

/* Fails if the logs lack what the measure needs that was asked for. */
static int
check_measure(const struct report *report)
{
	enum measure asked = report->shape->measure;

	if (asked == MEASURE_DEFAULT || asked == report->comparison.measure)
		return (EX_OK);
	if (!wholes_are_comparable(report))
		return (fail(EX_DATAERR,
		    "--measure %s needs the sampling rate of %s, which only "
		    "some of the logs record",
		    measure_words[asked], report->series->event));
	return (fail(EX_DATAERR,
	    "--measure %s needs the duration of each log; if a log has "
	    "no clock rate, supply it with --tsc-freq",
	    measure_words[asked]));
}

int
verdict_on_samples(struct gathering *gathering)
{
	const struct report *report = &gathering->report;
	const struct series *empty = empty_series(report);
	bool is_base = series_is_base(report, empty);
	const struct graph_options *graph = gathering->plan->graph;
	const struct words *logs = is_base ? &graph->bases :
					     &graph->options.operands;
	const char *others = logs->count > 1 ? " and the others" : "";

	warn_of_patterns(report);
	if (empty == NULL)
		return (check_measure(report));
	if (report->sides[is_base].unresolved.samples > 0 &&
	    !graph->options.quiet)
		summary_print(&report->sides[is_base].unresolved, "");
	note_removals(report);
	if (caption_lines(report) == caption_headings(report))
		return (fail(EX_DATAERR, "%s%s: has no samples of %s",
		    logs->all[0], others, empty->event));
	return (fail(EX_DATAERR,
	    "%s%s: has no samples that match the selectors and "
	    "filters; run pmclog-info to see what the log contains",
	    logs->all[0], others));
}

static void
warn_of_rates(const struct gathering *gathering)
{
	const struct report *report = &gathering->report;

	for (size_t i = 0; i < report->series_count; i++) {
		const struct series *series = &report->series[i];
		size_t logs =
		    report->sides[series_is_base(report, series)].logs;

		if (series->lacks_rate && (logs > 1 || series->has_some_rate))
			warning(
			    "some %s do not record the sampling rate of %s, so all its "
			    "samples have equal weight",
			    logs > 1 ? "logs" : "counters", series->event);
	}
	if ((gathering->plan->format->traits & NEEDS_REPLAY) &&
	    report->sides->extent.ticks > 0)
		warning("the log has no clock rate, so a tick is shown as a "
			"nanosecond; supply the rate with --tsc-freq");
}

/* For a format with no caption. */
static void
note_comparison(const struct report *report)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	for (size_t i = 0; i < comparison_lines(report); i++) {
		line.size = 0;
		comparison_put_line(&line, DIALECT_RAW, report, i);
		note("%s", outbuf_string(&line));
	}
	free(line.bytes);
}

/* The usual hints would change the files of both sides. */
static void
print_summaries(const struct gathering *gathering)
{
	const struct report_input *sides = gathering->report.sides;

	if (gathering->report.comparison.unmatched.count > 0) {
		summary_print_counts(&sides[0].unresolved, "");
		summary_print_counts(&sides[1].unresolved, "base: ");
		warn_of_unmatched(gathering);
		return;
	}
	summary_print(&sides[0].unresolved, "");
	if (sides[1].logs > 0)
		summary_print(&sides[1].unresolved, "base: ");
	if (sides[1].unresolved.loss_count > 0)
		note(
		    "hint: for the base, use --base-root and --base-kernel-dir "
		    "instead of -r and -k");
}

int
verdict_on_names(struct gathering *gathering)
{
	struct report_input *sides = gathering->report.sides;
	bool quiet = gathering->plan->options->quiet;

	if (gathering->images[1] != NULL)
		warnings_print(&sides[1].sampled, gathering->images[1], quiet);
	else if (!sampled_images_add(&sides[0].sampled, &sides[1].sampled))
		return (fail_memory());
	warnings_print(&sides[0].sampled, gathering->images[0], quiet);
	warn_of_rates(gathering);
	summary_print_problems(&sides[0].problems, "", quiet);
	summary_print_problems(&sides[1].problems, "base: ", quiet);
	if (quiet) {
		warn_of_unmatched(gathering);
		return (EX_OK);
	}
	print_summaries(gathering);
	if (gathering->plan->format->show == folded_show)
		note_comparison(&gathering->report);
	note_removals(&gathering->report);
	return (EX_OK);
}

/* The slack keeps a change of just that much from failing by its rounding. */
static bool
exceeds(struct change change, double most)
{
	return (!change.is_noise && change.points > most + 1e-9);
}

static void
note_regression(const struct report *report, const char *name, const char *kind,
    const uint64_t counts[2], struct change change)
{
	struct outbuf unit = { .fd = OUTBUF_IN_MEMORY };

	if (report->comparison.measure == MEASURE_SHARE) {
		note_detail("%s: %s from %.2f%% to %.2f%% (%+.2f)", name, kind,
		    percent(counts[1], report->series[1].total),
		    percent(counts[0], report->series[0].total), change.points);
		return;
	}
	comparison_put_unit(&unit, report);
	note_detail("%s: %s from %s to %s %s (%+.2f%%)", name, kind,
	    amount_in_words(value_of(report, 1, counts[1])).text,
	    amount_in_words(value_of(report, 0, counts[0])).text,
	    outbuf_string(&unit), change.points);
	free(unit.bytes);
}

static void
note_row(const struct report *report, const struct changed_frame *row,
    bool is_self)
{
	const struct score *scores = row->scores;

	note_regression(report, row->frame->name, is_self ? "self" : "total",
	    (uint64_t[]){ is_self ? scores[0].self : scores[0].total,
		is_self ? scores[1].self : scores[1].total },
	    is_self ? row->self : row->total);
}

static void
note_heading(const struct report *report, double most)
{
	if (report->comparison.measure == MEASURE_SHARE)
		note("regression: these shares have grown by more than %g "
		     "percentage points:",
		    most);
	else
		note("regression: these have grown by more than %g%% of the "
		     "base's total:",
		    most);
}

/* An unmatched image that is large enough to hide a regression, or NULL. */
static const struct frame *
unjudged_frame(const struct report *report, struct changes changes, double most)
{
	for (size_t i = 0; i < changes.count; i++)
		if (changes.all[i].is_unmatched &&
		    percent_of_base(report, 0, changes.all[i].scores[0].total) >
			most)
			return (changes.all[i].frame);
	return (NULL);
}

/* Returns how many rows have grown by more than `most`. */
static size_t
note_regressions(const struct report *report, struct changes changes,
    double most, bool only_self)
{
	size_t count = 0;

	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_frame *row = &changes.all[i];

		if (row->is_unmatched ||
		    (!exceeds(row->self, most) &&
			(only_self || !exceeds(row->total, most))))
			continue;
		if (count++ == 0)
			note_heading(report, most);
		if (count <= REGRESSIONS_SHOWN)
			note_row(report, row, exceeds(row->self, most));
	}
	if (count > REGRESSIONS_SHOWN)
		note_detail("and %zu more", count - REGRESSIONS_SHOWN);
	return (count);
}

/* A total may have grown in an unmatched callee, and then is not judged. */
int
verdict_on_changes(const struct report *report, double most)
{
	struct changes changes = changes_find(report);
	const struct frame *unjudged;
	size_t count;

	if (changes.all == NULL)
		return (fail_memory());
	unjudged = unjudged_frame(report, changes, most);
	count = note_regressions(report, changes, most, unjudged != NULL);
	free(changes.all);
	if (count > 0)
		return (EX_REGRESSION);
	if (unjudged != NULL)
		return (fail(EX_DATAERR,
		    "--fail-above cannot check %s, because its functions have "
		    "no names on one side of the comparison",
		    unjudged->name));
	if (!exceeds(report->comparison.whole, most))
		return (EX_OK);
	note_heading(report, most);
	note_regression(report, "the whole", "total",
	    (uint64_t[]){ report->series[0].total, report->series[1].total },
	    report->comparison.whole);
	return (EX_REGRESSION);
}
