/* SPDX-License-Identifier: BSD-2-Clause */
/* The lines that head every view: what was counted, and what was left out. */
#pragma once

#include "tools/report/report.h"

#include "comparison.h"
#include "escape.h"

size_t caption_lines(const struct report *report);

/* The first ones say what was counted. */
static inline size_t
caption_headings(const struct report *report)
{
	return (report_has_base(report) ? 2 + comparison_lines(report) : 1);
}

/* As in "cycles: 4000 samples over 2.50 s on 8 CPUs", with no line end. */
void caption_put_line(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t line);

/* The problems of the captures, which follow those lines in every view. */
size_t caption_warnings(const struct report *report);

/* As in "warning: event cycles has no samples on 6 of 8 CPUs: 1-4,6-7". */
void caption_put_warning(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t index);

/*
 * For pictures, which do not wrap text: writes all warnings in lines of about
 * `room` columns, each followed by the `end_size` bytes of `end`. Returns the
 * number of lines.
 */
size_t caption_wrap_warnings(struct outbuf *out, enum dialect dialect,
    const struct report *report, size_t room, const char *end, size_t end_size);

/* All lines and then the warnings, each between two strings. */
void caption_put(struct outbuf *out, enum dialect dialect,
    const struct report *report, const char *before, const char *after);

/* What its counts are of. */
static inline const char *
unit_of(const struct series *series)
{
	if (series_counts_bytes(series))
		return ("byte");
	return (series->is_weighted ? "event" : "sample");
}

/* What a ratio of two series is of, in the plural. */
const char *ratio_unit_of(const struct report *report);

/* As in "950 samples, 23.75%". graph.js finds the end of a name by it. */
void describe_count(struct outbuf *out, const struct series *series,
    uint64_t count);

/* The option that removes samples for `reason`. */
const char *option_for(enum reason reason);

/* The pattern of that option, or NULL. */
const char *pattern_for(const struct stack_filter *filter, enum reason reason);
