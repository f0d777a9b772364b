/* SPDX-License-Identifier: BSD-2-Clause */
/* What pmcgraph says on standard error about a finished report. */
#include "tools/cli/message.h"
#include "tools/command/summary.h"
#include "tools/command/warnings.h"
#include "tools/formats/caption.h"
#include "tools/formats/comparison.h"
#include "tools/formats/phrases.h"

#include "pipeline.h"

/* The status of --fail-above. sysexits(3) has none for it. */
#define EX_REGRESSION 1

#define WARNINGS_MAX 8

/* The length of its directory's name, or 0 if the path is a bare name. */
static int
directory_length(const struct pmcimage_info *image)
{
	const char *slash = strrchr(image->path, '/');

	if (slash == NULL)
		return (0);
	return (slash == image->path ? 1 : (int)(slash - image->path));
}

static void
hint_at_file(const struct pmcimage_info *image, bool is_base)
{
	const char *path = image->path;
	int length = directory_length(image);

	if (image->kind != PMCIMAGE_USER || length == 0)
		note("hint: put the kernel and modules that %s was recorded "
		     "with into a directory DIR, and add %s",
		    is_base ? "the base" : "the new log",
		    is_base ?
			"--base-kernel-dir DIR" :
			"-k DIR; pass the base's directory with --base-kernel-dir");
	else if (is_base)
		note("hint: put the build of %s that the base was recorded "
		     "with, including its symbols, into a directory DIR, and "
		     "add --base-map-path %.*s=DIR",
		    image->name, length, path);
	else
		note("hint: put the build of %s that the new log was recorded "
		     "with, including its symbols, into a directory DIR, and "
		     "add --map-path %.*s=DIR --base-map-path %.*s=%.*s",
		    image->name, length, path, length, path, length, path);
}

static void
hint_at_roots(const struct graph_options *graph)
{
	const struct words *roots = &graph->options.roots;
	struct outbuf options = { .fd = OUTBUF_IN_MEMORY };

	for (size_t i = 0; i < roots->count; i++)
		outbuf_printf(&options, " --base-root %s", roots->all[i]);
	note("hint: --base-root replaces all other roots for the base; "
	     "if the missing files have not changed, add%s",
	    roots->count == 0 ? " --base-root /" : message_text(&options));
	free(options.bytes);
}

static void
warn_of_image(const struct unmatched_image *image)
{
	struct outbuf cause = { .fd = OUTBUF_IN_MEMORY };

	if (image->nameless == NULL) {
		outbuf_puts(&cause,
		    "has addresses outside every mapped file where the other "
		    "log has names");
	} else {
		outbuf_printf(&cause,
		    "has no names for %s: ", image->nameless->path);
		describe_absence(&cause, DIALECT_RAW, image->nameless);
	}
	warning("the functions in %s are not compared, since the %s %s",
	    image->label, image->is_base ? "base" : "new log",
	    message_text(&cause));
	free(cause.bytes);
}

/* Each hint has options that leave the other files where they are found now. */
static void
warn_of_unmatched(const struct pipeline *pipeline)
{
	const struct unmatched *unmatched =
	    &pipeline->report.comparison.unmatched;
	const struct graph_options *graph = pipeline->graph;
	bool hints = !graph->options.quiet, root_lacks_files = false;

	for (size_t i = 0; i < unmatched->count && i < WARNINGS_MAX; i++) {
		const struct unmatched_image *image = &unmatched->all[i];
		const struct pmcimage_info *nameless = image->nameless;

		warn_of_image(image);
		if (!hints)
			continue;
		if (nameless == NULL || nameless->kind == PMCIMAGE_JIT)
			note(
			    "hint: if that is JIT code, put the perf maps or jitdumps "
			    "of all runs into a directory, and pass it with --jit-dir "
			    "DIR");
		else if (image->is_base && graph->base_roots.count > 0 &&
		    nameless->status == PMCIMAGE_NOT_FOUND)
			root_lacks_files = true;
		else
			hint_at_file(nameless, image->is_base);
	}
	if (unmatched->count > WARNINGS_MAX)
		note_detail("and the functions in %zu more files",
		    unmatched->count - WARNINGS_MAX);
	if (root_lacks_files)
		hint_at_roots(graph);
	if (hints && unmatched->count > 0)
		note("hint: run pmclog-archive before you rebuild, to save a "
		     "log together with its binaries");
}

#define REGRESSIONS_SHOWN 10

static void
note_removals(const struct report *report)
{
	struct outbuf line = { .fd = OUTBUF_IN_MEMORY };

	for (size_t i = caption_headings(report); i < caption_lines(report);
	     i++) {
		line.size = 0;
		caption_put_line(&line, DIALECT_RAW, report, i);
		note("%s", message_text(&line));
	}
	free(line.bytes);
}

static void
warn_of_patterns(const struct report *report)
{
	for (int reason = 0; reason < REASONS; reason++) {
		const char *pattern = pattern_for(&report->options->filter,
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
	enum measure asked = report->options->measure;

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
pipeline_check_samples(const struct pipeline *pipeline)
{
	const struct report *report = &pipeline->report;
	const struct series *empty = empty_series(report);
	bool is_base = series_is_base(report, empty);
	const struct graph_options *graph = pipeline->graph;
	const struct words *logs = is_base ? base_logs(graph) :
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
warn_of_rates(const struct pipeline *pipeline)
{
	const struct report *report = &pipeline->report;

	for (size_t i = 0; i < report->series_count; i++) {
		const struct series *series = &report->series[i];
		size_t logs =
		    report->sides[series_is_base(report, series)].logs;

		if (series->rates.has_unknown &&
		    (logs > 1 || series->rates.first != 0))
			warning(
			    "some %s do not record the sampling rate of %s, so all its "
			    "samples have equal weight",
			    logs > 1 ? "logs" : "counters", series->event);
	}
	if ((pipeline->format->traits & NEEDS_REPLAY) &&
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
		note("%s", message_text(&line));
	}
	free(line.bytes);
}

/* The usual hints would change the files of both sides. */
static void
print_summaries(const struct pipeline *pipeline)
{
	const struct report_input *sides = pipeline->report.sides;

	if (pipeline->report.comparison.unmatched.count > 0) {
		summary_print_counts(&sides[0].unresolved, "");
		summary_print_counts(&sides[1].unresolved, "base: ");
		warn_of_unmatched(pipeline);
		return;
	}
	summary_print(&sides[0].unresolved, "");
	if (sides[1].logs > 0)
		summary_print(&sides[1].unresolved, "base: ");
	if (sides[1].unresolved.image_count > 0)
		note(
		    "hint: for the base, use --base-root and --base-kernel-dir "
		    "instead of -r and -k");
}

static int
report_names(struct pipeline *pipeline)
{
	struct report_input *sides = pipeline->report.sides;
	bool quiet = pipeline->options->quiet;

	if (pipeline->images[1] != NULL)
		warnings_print(&sides[1].sampled, pipeline->images[1], quiet);
	else if (!sampled_images_add(&sides[0].sampled, &sides[1].sampled))
		return (fail_memory());
	warnings_print(&sides[0].sampled, pipeline->images[0], quiet);
	warn_of_rates(pipeline);
	summary_print_problems(&sides[0].problems, "", quiet);
	summary_print_problems(&sides[1].problems, "base: ", quiet);
	if (quiet) {
		warn_of_unmatched(pipeline);
		return (EX_OK);
	}
	print_summaries(pipeline);
	if (pipeline->format->show == folded_show)
		note_comparison(&pipeline->report);
	note_removals(&pipeline->report);
	return (EX_OK);
}

/* The slack keeps a change of just that much from failing by its rounding. */
static bool
exceeds(struct change change, double limit)
{
	return (!change.is_noise && change.points > limit + 1e-9);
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
	    message_text(&unit), change.points);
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
note_heading(const struct report *report, double limit)
{
	if (report->comparison.measure == MEASURE_SHARE)
		note("regression: these shares have grown by more than %g "
		     "percentage points:",
		    limit);
	else
		note("regression: these have grown by more than %g%% of the "
		     "base's total:",
		    limit);
}

/* An unmatched image that is large enough to hide a regression, or NULL. */
static const struct frame *
unchecked_frame(const struct report *report, struct changes changes,
    double limit)
{
	for (size_t i = 0; i < changes.count; i++)
		if (changes.all[i].is_unmatched &&
		    percent_of_base(report, 0, changes.all[i].scores[0].total) >
			limit)
			return (changes.all[i].frame);
	return (NULL);
}

/* Returns how many rows have grown by more than `limit`. */
static size_t
note_regressions(const struct report *report, struct changes changes,
    double limit, bool only_self)
{
	size_t count = 0;

	for (size_t i = 0; i < changes.count; i++) {
		const struct changed_frame *row = &changes.all[i];

		if (row->is_unmatched ||
		    (!exceeds(row->self, limit) &&
			(only_self || !exceeds(row->total, limit))))
			continue;
		if (count++ == 0)
			note_heading(report, limit);
		if (count <= REGRESSIONS_SHOWN)
			note_row(report, row, exceeds(row->self, limit));
	}
	if (count > REGRESSIONS_SHOWN)
		note_detail("and %zu more", count - REGRESSIONS_SHOWN);
	return (count);
}

/*
 * Fails if a row or the whole has grown, beyond noise, by more than `limit`
 * percent of the base's total; or if missing names could hide that. A total may
 * have grown in an unmatched callee, and then is not checked.
 */
static int
check_changes(const struct report *report, double limit)
{
	struct changes changes = changes_find(report);
	const struct frame *unchecked;
	size_t count;

	if (changes.all == NULL)
		return (fail_memory());
	unchecked = unchecked_frame(report, changes, limit);
	count = note_regressions(report, changes, limit, unchecked != NULL);
	free(changes.all);
	if (count > 0)
		return (EX_REGRESSION);
	if (unchecked != NULL)
		return (fail(EX_DATAERR,
		    "--fail-above cannot check %s, because its functions have "
		    "no names on one side of the comparison",
		    unchecked->name));
	if (!exceeds(report->comparison.whole, limit))
		return (EX_OK);
	note_heading(report, limit);
	note_regression(report, "the whole", "total",
	    (uint64_t[]){ report->series[0].total, report->series[1].total },
	    report->comparison.whole);
	return (EX_REGRESSION);
}

int
pipeline_diagnose(struct pipeline *pipeline)
{
	struct amount limit = pipeline->graph->fail_above;
	int status = report_names(pipeline);

	if (status == EX_OK && limit.is_given)
		status = check_changes(&pipeline->report, limit.value);
	return (pipeline->flaws != EX_OK ? pipeline->flaws : status);
}
