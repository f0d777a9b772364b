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
note_removals(const struct study *study)
{
	struct text line = { .fd = TEXT_IN_MEMORY };

	for (size_t i = caption_headings(study); i < caption_lines(study);
	     i++) {
		line.size = 0;
		caption_put_line(&line, DIALECT_RAW, study, i);
		note("%s", text_string(&line));
	}
	free(line.bytes);
}

static void
warn_of_patterns(const struct study *study)
{
	for (int reason = 0; reason < REASONS; reason++) {
		const char *pattern = pattern_for(&study->shape->sieve, reason);

		if (pattern != NULL && (study->matched & 1 << reason) == 0)
			warning(
			    "%s '%s' matches no function, source file or image",
			    option_for(reason), pattern);
	}
}

/* The first series that has nothing and must have something, or NULL. */
static const struct series *
empty_series(const struct study *study)
{
	bool has_any = false;

	for (size_t i = 0; i < study->series_count; i++) {
		bool has_answer = series_has_answer(study, &study->series[i]);

		if (!has_answer && study_is_paired(study))
			return (&study->series[i]);
		has_any |= has_answer;
	}
	return (has_any ? NULL : study->series);
}

/* Fails if the logs lack what the measure needs that was asked for. */
static int
check_measure(const struct study *study)
{
	enum measure asked = study->shape->measure;

	if (asked == MEASURE_DEFAULT || asked == study->comparison.measure)
		return (EX_OK);
	if (!wholes_are_comparable(study))
		return (fail(EX_DATAERR,
		    "--measure %s needs the sampling rate of %s, which only "
		    "some of the logs record",
		    measure_words[asked], study->series->event));
	return (fail(EX_DATAERR,
	    "--measure %s needs the duration of each log; if a log has "
	    "no clock rate, supply it with --tsc-freq",
	    measure_words[asked]));
}

int
verdict_on_samples(struct gathering *gathering)
{
	const struct study *study = &gathering->study;
	const struct series *empty = empty_series(study);
	bool is_base = series_is_base(study, empty);
	const struct wishes *wishes = gathering->plan->wishes;
	const struct words *logs = is_base ? &wishes->bases :
					     &wishes->options.operands;
	const char *others = logs->count > 1 ? " and the others" : "";

	warn_of_patterns(study);
	if (empty == NULL)
		return (check_measure(study));
	if (study->sides[is_base].account.samples > 0 && !wishes->options.quiet)
		summary_print(&study->sides[is_base].account, "");
	note_removals(study);
	if (caption_lines(study) == caption_headings(study))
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
	const struct study *study = &gathering->study;

	for (size_t i = 0; i < study->series_count; i++) {
		const struct series *series = &study->series[i];
		size_t logs = study->sides[series_is_base(study, series)].logs;

		if (series->lacks_rate && (logs > 1 || series->has_some_rate))
			warning(
			    "some %s do not record the sampling rate of %s, so all its "
			    "samples have equal weight",
			    logs > 1 ? "logs" : "counters", series->event);
	}
	if ((gathering->plan->format->traits & NEEDS_TRAILS) &&
	    study->sides->extent.ticks > 0)
		warning("the log has no clock rate, so a tick is shown as a "
			"nanosecond; supply the rate with --tsc-freq");
}

/* For a format with no caption. */
static void
note_comparison(const struct study *study)
{
	struct text line = { .fd = TEXT_IN_MEMORY };

	for (size_t i = 0; i < comparison_lines(study); i++) {
		line.size = 0;
		comparison_put_line(&line, DIALECT_RAW, study, i);
		note("%s", text_string(&line));
	}
	free(line.bytes);
}

/* The usual hints would change the files of both sides. */
static void
print_summaries(const struct gathering *gathering)
{
	const struct side *sides = gathering->study.sides;

	if (gathering->study.comparison.unmatched.count > 0) {
		summary_print_counts(&sides[0].account, "");
		summary_print_counts(&sides[1].account, "base: ");
		warn_of_unmatched(gathering);
		return;
	}
	summary_print(&sides[0].account, "");
	if (sides[1].logs > 0)
		summary_print(&sides[1].account, "base: ");
	if (sides[1].account.loss_count > 0)
		note(
		    "hint: for the base, use --base-root and --base-kernel-dir "
		    "instead of -r and -k");
}

int
verdict_on_names(struct gathering *gathering)
{
	struct side *sides = gathering->study.sides;
	bool quiet = gathering->plan->options->quiet;

	if (gathering->images[1] != NULL)
		warnings_print(&sides[1].review, gathering->images[1], quiet);
	else if (!review_add(&sides[0].review, &sides[1].review))
		return (fail_memory());
	warnings_print(&sides[0].review, gathering->images[0], quiet);
	warn_of_rates(gathering);
	summary_print_problems(&sides[0].problems, "", quiet);
	summary_print_problems(&sides[1].problems, "base: ", quiet);
	if (quiet) {
		warn_of_unmatched(gathering);
		return (EX_OK);
	}
	print_summaries(gathering);
	if (gathering->plan->format->show == folded_show)
		note_comparison(&gathering->study);
	note_removals(&gathering->study);
	return (EX_OK);
}

/* The slack keeps a change of just that much from failing by its rounding. */
static bool
exceeds(struct change change, double most)
{
	return (!change.is_noise && change.points > most + 1e-9);
}

static void
note_regression(const struct study *study, const char *name, const char *kind,
    const uint64_t counts[2], struct change change)
{
	struct text unit = { .fd = TEXT_IN_MEMORY };

	if (study->comparison.measure == MEASURE_SHARE) {
		note_detail("%s: %s from %.2f%% to %.2f%% (%+.2f)", name, kind,
		    percent(counts[1], study->series[1].total),
		    percent(counts[0], study->series[0].total), change.points);
		return;
	}
	comparison_put_unit(&unit, study);
	note_detail("%s: %s from %s to %s %s (%+.2f%%)", name, kind,
	    amount_in_words(value_of(study, 1, counts[1])).text,
	    amount_in_words(value_of(study, 0, counts[0])).text,
	    text_string(&unit), change.points);
	free(unit.bytes);
}

static void
note_row(const struct study *study, const struct changed_frame *row,
    bool is_self)
{
	const struct score *scores = row->scores;

	note_regression(study, row->frame->name, is_self ? "self" : "total",
	    (uint64_t[]){ is_self ? scores[0].self : scores[0].total,
		is_self ? scores[1].self : scores[1].total },
	    is_self ? row->self : row->total);
}

static void
note_heading(const struct study *study, double most)
{
	if (study->comparison.measure == MEASURE_SHARE)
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
unjudged_frame(const struct study *study, struct changes changes, double most)
{
	for (size_t i = 0; i < changes.count; i++)
		if (changes.all[i].is_unmatched &&
		    percent_of_base(study, 0, changes.all[i].scores[0].total) >
			most)
			return (changes.all[i].frame);
	return (NULL);
}

/* Returns how many rows have grown by more than `most`. */
static size_t
note_regressions(const struct study *study, struct changes changes, double most,
    bool only_self)
{
	size_t count = 0;

	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_frame *row = &changes.all[i];

		if (row->is_unmatched ||
		    (!exceeds(row->self, most) &&
			(only_self || !exceeds(row->total, most))))
			continue;
		if (count++ == 0)
			note_heading(study, most);
		if (count <= REGRESSIONS_SHOWN)
			note_row(study, row, exceeds(row->self, most));
	}
	if (count > REGRESSIONS_SHOWN)
		note_detail("and %zu more", count - REGRESSIONS_SHOWN);
	return (count);
}

/* A total may have grown in an unmatched callee, and then is not judged. */
int
verdict_on_changes(const struct study *study, double most)
{
	struct changes changes = changes_find(study);
	const struct frame *unjudged;
	size_t count;

	if (changes.all == NULL)
		return (fail_memory());
	unjudged = unjudged_frame(study, changes, most);
	count = note_regressions(study, changes, most, unjudged != NULL);
	free(changes.all);
	if (count > 0)
		return (EX_REGRESSION);
	if (unjudged != NULL)
		return (fail(EX_DATAERR,
		    "--fail-above cannot check %s, because its functions have "
		    "no names on one side of the comparison",
		    unjudged->name));
	if (!exceeds(study->comparison.whole, most))
		return (EX_OK);
	note_heading(study, most);
	note_regression(study, "the whole", "total",
	    (uint64_t[]){ study->series[0].total, study->series[1].total },
	    study->comparison.whole);
	return (EX_REGRESSION);
}
