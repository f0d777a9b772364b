/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts a report's totals into words. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/report/report.h"

#include "advice.h"
#include "caption.h"
#include "digits.h"
#include "phrases.h"

const char *
option_for(enum reason reason)
{
	static const char *const options[REASONS] = {
		[REASON_EVENT] = "--event",
		[REASON_PID] = "--pid",
		[REASON_TID] = "--tid",
		[REASON_CPU] = "--cpu",
		[REASON_PROCESS] = "--process",
		[REASON_THREAD] = "--thread",
		[REASON_JAIL] = "--jail",
		[REASON_NOT_KERNEL] = "--kernel",
		[REASON_NOT_USER] = "--user",
		[REASON_EARLY] = "--from",
		[REASON_LATE] = "--to",
		[REASON_INVERTED] = "--invert",
		[REASON_IDLE] = "--no-idle",
		[REASON_FOCUS] = "--focus",
		[REASON_IGNORE] = "--ignore",
		[REASON_HIDE] = "--hide",
		[REASON_HIDE_KERNEL] = "--hide-kernel",
		[REASON_HIDE_USER] = "--hide-user",
	};

	return (options[reason]);
}

const char *
pattern_for(const struct stack_filter *filter, enum reason reason)
{
	if (reason == REASON_FOCUS)
		return (filter->focus.text);
	if (reason == REASON_IGNORE)
		return (filter->ignore.text);
	return (reason == REASON_HIDE ? filter->hide.text : NULL);
}

static bool
is_listed(const struct report *report, enum reason reason)
{
	const struct stack_filter *filter = &report->options->filter;

	for (size_t i = 0; i < report->series_count; i++)
		if (report->series[i].removed[reason] > 0)
			return (true);
	return ((report->options->selectors & 1 << reason) != 0 ||
	    pattern_for(filter, reason) != NULL ||
	    (reason == REASON_HIDE_KERNEL && filter->hides_kernel) ||
	    (reason == REASON_HIDE_USER && filter->hides_user) ||
	    (reason == REASON_IDLE && filter->drops_idle));
}

size_t
caption_lines(const struct report *report)
{
	for (int reason = 0; reason < REASONS; reason++)
		if (is_listed(report, reason))
			return (caption_headings(report) +
			    report->series_count);
	return (caption_headings(report));
}

static void
put_name(struct outbuf *out, enum dialect dialect, const struct report *report,
    size_t index)
{
	const struct series *series = &report->series[index];

	if (series_is_base(report, series)) {
		outbuf_puts(out, "base");
		return;
	}
	outbuf_puts(out, series->is_named ? "" : "event ");
	outbuf_escape(out, dialect, series->event);
}

static void
put_total(struct outbuf *out, const struct series *series)
{
	outbuf_puts(out, ": ");
	if (series_counts_bytes(series) && series->total == 0)
		outbuf_puts(out, "0 bytes from ");
	else if (series_counts_bytes(series))
		outbuf_printf(out, "%" PRIu64 " bytes (%s) from ",
		    series->total, size_in_words((double)series->total).text);
	outbuf_printf(out, "%" PRIu64 " sample%s", series->samples,
	    plural(series->samples));
	if (series->is_weighted && !series->is_of_bytes)
		outbuf_printf(out,
		    " (weighted by rate, and counted as %" PRIu64 " events)",
		    series->total);
}

/* In the terms of --from and --to, if the time is not that from the start. */
static void
put_window(struct outbuf *out, const struct report_input *side)
{
	const struct extent *extent = &side->extent;

	if (extent->from == 0 || extent->ticks > 0 || side->logs > 1)
		return;
	outbuf_puts(out, " (from ");
	describe_extent(out, &(struct extent){ .seconds = extent->from });
	outbuf_puts(out, " to ");
	describe_extent(out, &(struct extent){ .seconds = extent->to });
	outbuf_puts(out, ")");
}

static void
put_heading(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t first)
{
	size_t end = report_has_base(report) ? first + 1 : report->series_count;
	const struct report_input *side = &report->sides[first];

	for (size_t i = first; i < end; i++) {
		const struct series *series = &report->series[i];

		outbuf_puts(out, i == first ? "" : ", ");
		put_name(out, dialect, report, i);
		put_total(out, series);
	}
	outbuf_puts(out, " over ");
	describe_extent(out, &side->extent);
	put_window(out, side);
	if (side->logs > 1)
		outbuf_printf(out, " in %zu logs", side->logs);
	else if (side->extent.cpus > 0)
		outbuf_printf(out, " on %u CPU%s", side->extent.cpus,
		    plural(side->extent.cpus));
}

static void
put_removals(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t index)
{
	const struct series *series = &report->series[index];
	uint64_t all = series->samples;
	const char *separator = ": ";

	for (int reason = 0; reason < REASONS; reason++)
		all += series->removed[reason];
	outbuf_printf(out, "left out of %" PRIu64 " sample%s", all,
	    plural(all));
	if (report->series_count > 1) {
		outbuf_puts(out, " of ");
		put_name(out, dialect, report, index);
	}
	for (int reason = 0; reason < REASONS; reason++) {
		const char *pattern = pattern_for(&report->options->filter,
		    reason);

		if (!is_listed(report, reason))
			continue;
		outbuf_printf(out, "%s%" PRIu64 " by %s%s", separator,
		    series->removed[reason], option_for(reason),
		    pattern == NULL ? "" : " ");
		if (pattern != NULL)
			outbuf_escape_within(out, dialect, pattern, 32);
		separator = ", ";
	}
}

void
caption_put_line(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t line)
{
	size_t sides = caption_headings(report) - comparison_lines(report);

	if (line < sides)
		put_heading(out, dialect, report, line);
	else if (line < caption_headings(report))
		comparison_put_line(out, dialect, report, line - sides);
	else
		put_removals(out, dialect, report,
		    line - caption_headings(report));
}

size_t
caption_warnings(const struct report *report)
{
	return (report->sides[0].problems.count +
	    report->sides[1].problems.count);
}

void
caption_put_warning(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t index)
{
	size_t own = report->sides[0].problems.count;
	bool is_base = index >= own;

	outbuf_puts(out, is_base ? "warning: base: " : "warning: ");
	describe_problem_of_logs(out, dialect, &report->sides[is_base].problems,
	    is_base ? index - own : index);
}

size_t
caption_wrap_warnings(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t room, const char *end, size_t end_size)
{
	struct outbuf words = { .fd = OUTBUF_IN_MEMORY };
	size_t lines = 0;

	for (size_t i = 0; i < caption_warnings(report); i++) {
		words.size = 0;
		caption_put_warning(&words, DIALECT_RAW, report, i);
		if (*outbuf_string(&words) == '\0')
			break;
		for (char *line = words.bytes, *next; *line != '\0';
		     line = next, lines++) {
			next = line + wrapped_size(line, room);
			if (*next != '\0')
				*next++ = '\0';
			outbuf_escape(out, dialect, line);
			outbuf_put(out, end, end_size);
		}
	}
	outbuf_fail(out, words.error);
	free(words.bytes);
	return (lines);
}

void
caption_put(struct outbuf *out, enum dialect dialect,
    const struct report *report, const char *before, const char *after)
{
	for (size_t i = 0; i < caption_lines(report); i++) {
		outbuf_puts(out, before);
		caption_put_line(out, dialect, report, i);
		outbuf_puts(out, after);
	}
	for (size_t i = 0; i < caption_warnings(report); i++) {
		outbuf_puts(out, before);
		caption_put_warning(out, dialect, report, i);
		outbuf_puts(out, after);
	}
}

const char *
ratio_unit_of(const struct report *report)
{
	if (series_counts_bytes(&report->series[0]) &&
	    series_counts_bytes(&report->series[1]))
		return ("bytes");
	return (ratio_is_of_events(report) ? "events" : "samples");
}

void
describe_count(struct outbuf *out, const struct series *series, uint64_t count)
{
	outbuf_unsigned(out, count);
	OUTBUF_PUT(out, " ");
	outbuf_puts(out, unit_of(series));
	outbuf_puts(out, plural(count));
	OUTBUF_PUT(out, ", ");
	if (series_counts_bytes(series) && count >= 1024)
		outbuf_printf(out, "%s, ", size_in_words((double)count).text);
	outbuf_hundredths(out, percent(count, series->total));
	OUTBUF_PUT(out, "%");
}
