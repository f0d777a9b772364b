/* Explains an empty study, qualifies a full one, and judges a comparison. */
#include <stdlib.h>

#include "tools/cli/message.h"
#include "tools/cli/summary.h"
#include "tools/cli/warnings.h"
#include "tools/formats/caption.h"
#include "tools/formats/phrases.h"
#include "tools/profile/change.h"

#include "verdict.h"

#define REGRESSIONS_SHOWN 10

static void
note_removals(const struct study *study)
{
	struct text line = { TEXT_IN_MEMORY };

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
		if (study->series[i].samples == 0 && study_is_paired(study))
			return (&study->series[i]);
		has_any |= study->series[i].samples > 0;
	}
	return (has_any ? NULL : study->series);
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
		return (EX_OK);
	if (study->sides[is_base].account.samples > 0 && !wishes->options.quiet)
		summary_print(&study->sides[is_base].account, "");
	note_removals(study);
	if (caption_lines(study) == caption_headings(study))
		return (fail(EX_DATAERR, "%s%s: has no samples of %s",
		    logs->all[0], others, empty->event));
	return (fail(EX_DATAERR,
	    "%s%s: has no samples that pass the selectors and filters; pmclog-info says what it has",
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
			    "some %s do not give the rate of %s, so all its samples count alike",
			    logs > 1 ? "logs" : "counters", series->event);
	}
	if ((gathering->plan->format->traits & NEEDS_TRAILS) &&
	    study->sides->extent.ticks > 0)
		warning(
		    "with no clock rate, a tick is shown as a nanosecond; give one with --tsc-freq");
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
	if (quiet)
		return (EX_OK);
	summary_print(&sides[0].account, "");
	if (sides[1].logs > 0)
		summary_print(&sides[1].account, "base: ");
	if (sides[1].account.loss_count > 0)
		note(
		    "hint: for the base, -r and -k are --base-root and --base-kernel-dir");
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
note_regression(const struct study *study, const struct changed_frame *row,
    bool is_self)
{
	double shares[2];

	for (size_t i = 0; i < 2; i++)
		shares[i] = percent(is_self ? row->scores[i].self :
					      row->scores[i].total,
		    study->series[i].total);
	note_detail("%s: %s from %.2f%% to %.2f%% (%+.2f)", row->frame->name,
	    is_self ? "self" : "total", shares[1], shares[0],
	    (is_self ? row->self : row->total).points);
}

int
verdict_on_changes(const struct study *study, double most)
{
	struct changes changes = changes_find(study);
	size_t count = 0;

	if (changes.all == NULL)
		return (fail_memory());
	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_frame *row = &changes.all[i];

		if (!exceeds(row->self, most) && !exceeds(row->total, most))
			continue;
		if (count++ == 0)
			note(
			    "regression: these shares have grown by more than %g points:",
			    most);
		if (count <= REGRESSIONS_SHOWN)
			note_regression(study, row, exceeds(row->self, most));
	}
	if (count > REGRESSIONS_SHOWN)
		note_detail("and %zu more", count - REGRESSIONS_SHOWN);
	free(changes.all);
	return (count == 0 ? EX_OK : EX_REGRESSION);
}
