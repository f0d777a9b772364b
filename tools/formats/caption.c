/* Puts a study's totals into words. */
#include <inttypes.h>
#include <stdlib.h>

#include "tools/report/change.h"

#include "advice.h"
#include "caption.h"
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
	};

	return (options[reason]);
}

const char *
pattern_for(const struct sieve *sieve, enum reason reason)
{
	if (reason == REASON_FOCUS)
		return (sieve->focus.text);
	if (reason == REASON_IGNORE)
		return (sieve->ignore.text);
	return (reason == REASON_HIDE ? sieve->hide.text : NULL);
}

static bool
is_listed(const struct study *study, enum reason reason)
{
	const struct sieve *sieve = &study->shape->sieve;

	for (size_t i = 0; i < study->series_count; i++)
		if (study->series[i].removed[reason] > 0)
			return (true);
	return ((study->selectors & 1 << reason) != 0 ||
	    pattern_for(sieve, reason) != NULL ||
	    (reason == REASON_IDLE && sieve->drops_idle));
}

size_t
caption_lines(const struct study *study)
{
	for (int reason = 0; reason < REASONS; reason++)
		if (is_listed(study, reason))
			return (caption_headings(study) + study->series_count);
	return (caption_headings(study));
}

static void
put_name(struct text *out, enum dialect dialect, const struct study *study,
    size_t index)
{
	const struct series *series = &study->series[index];

	if (series_is_base(study, series)) {
		text_puts(out, "base");
		return;
	}
	text_puts(out, series->is_named ? "" : "event ");
	text_escape(out, dialect, series->event);
}

static void
put_total(struct text *out, const struct series *series)
{
	text_puts(out, ": ");
	if (series_counts_bytes(series) && series->total == 0)
		text_puts(out, "0 bytes from ");
	else if (series_counts_bytes(series))
		text_printf(out, "%" PRIu64 " bytes (%s) from ", series->total,
		    size_in_words((double)series->total).text);
	text_printf(out, "%" PRIu64 " sample%s", series->samples,
	    plural(series->samples));
	if (series->is_weighted && !series->is_of_bytes)
		text_printf(out,
		    " (weighted by rate, and counted as %" PRIu64 " events)",
		    series->total);
}

/* In the terms of --from and --to, if the time is not that from the start. */
static void
put_window(struct text *out, const struct side *side)
{
	const struct extent *extent = &side->extent;

	if (extent->from == 0 || extent->ticks > 0 || side->logs > 1)
		return;
	text_puts(out, " (from ");
	describe_extent(out, &(struct extent){ .seconds = extent->from });
	text_puts(out, " to ");
	describe_extent(out, &(struct extent){ .seconds = extent->to });
	text_puts(out, ")");
}

static void
put_heading(struct text *out, enum dialect dialect, const struct study *study,
    size_t first)
{
	size_t end = study->pairing == PAIRING_BASE ? first + 1 :
						      study->series_count;
	const struct side *side = &study->sides[first];

	for (size_t i = first; i < end; i++) {
		const struct series *series = &study->series[i];

		text_puts(out, i == first ? "" : ", ");
		put_name(out, dialect, study, i);
		put_total(out, series);
	}
	text_puts(out, " over ");
	describe_extent(out, &side->extent);
	put_window(out, side);
	if (side->logs > 1)
		text_printf(out, " in %zu logs", side->logs);
	else if (side->extent.cpus > 0)
		text_printf(out, " on %u CPU%s", side->extent.cpus,
		    plural(side->extent.cpus));
}

static void
put_removals(struct text *out, enum dialect dialect, const struct study *study,
    size_t index)
{
	const struct series *series = &study->series[index];
	uint64_t all = series->samples;
	const char *separator = ": ";

	for (int reason = 0; reason < REASONS; reason++)
		all += series->removed[reason];
	text_printf(out, "left out of %" PRIu64 " sample%s", all, plural(all));
	if (study->series_count > 1) {
		text_puts(out, " of ");
		put_name(out, dialect, study, index);
	}
	for (int reason = 0; reason < REASONS; reason++) {
		const char *pattern = pattern_for(&study->shape->sieve, reason);

		if (!is_listed(study, reason))
			continue;
		text_printf(out, "%s%" PRIu64 " by %s%s", separator,
		    series->removed[reason], option_for(reason),
		    pattern == NULL ? "" : " ");
		if (pattern != NULL)
			text_escape_within(out, dialect, pattern, 32);
		separator = ", ";
	}
}

void
caption_put_line(struct text *out, enum dialect dialect,
    const struct study *study, size_t line)
{
	size_t sides = caption_headings(study) - comparison_lines(study);

	if (line < sides)
		put_heading(out, dialect, study, line);
	else if (line < caption_headings(study))
		comparison_put_line(out, dialect, study, line - sides);
	else
		put_removals(out, dialect, study,
		    line - caption_headings(study));
}

size_t
caption_warnings(const struct study *study)
{
	return (study->sides[0].problems.count +
	    study->sides[1].problems.count);
}

void
caption_put_warning(struct text *out, enum dialect dialect,
    const struct study *study, size_t index)
{
	size_t own = study->sides[0].problems.count;
	bool is_base = index >= own;

	text_puts(out, is_base ? "warning: base: " : "warning: ");
	describe_problem_of_logs(out, dialect, &study->sides[is_base].problems,
	    is_base ? index - own : index);
}

size_t
caption_wrap_warnings(struct text *out, enum dialect dialect,
    const struct study *study, size_t room, const char *end, size_t end_size)
{
	struct text words = { .fd = TEXT_IN_MEMORY };
	size_t lines = 0;

	for (size_t i = 0; i < caption_warnings(study); i++) {
		words.size = 0;
		caption_put_warning(&words, DIALECT_RAW, study, i);
		if (*text_string(&words) == '\0')
			break;
		for (char *line = words.bytes, *next; *line != '\0';
		     line = next, lines++) {
			next = line + wrapped_size(line, room);
			if (*next != '\0')
				*next++ = '\0';
			text_escape(out, dialect, line);
			text_put(out, end, end_size);
		}
	}
	text_fail(out, words.error);
	free(words.bytes);
	return (lines);
}

void
caption_put(struct text *out, enum dialect dialect, const struct study *study,
    const char *before, const char *after)
{
	for (size_t i = 0; i < caption_lines(study); i++) {
		text_puts(out, before);
		caption_put_line(out, dialect, study, i);
		text_puts(out, after);
	}
	for (size_t i = 0; i < caption_warnings(study); i++) {
		text_puts(out, before);
		caption_put_warning(out, dialect, study, i);
		text_puts(out, after);
	}
}

const char *
ratio_unit_of(const struct study *study)
{
	if (series_counts_bytes(&study->series[0]) &&
	    series_counts_bytes(&study->series[1]))
		return ("bytes");
	return (ratio_is_of_events(study) ? "events" : "samples");
}

void
describe_count(struct text *out, const struct series *series, uint64_t count)
{
	text_printf(out, "%" PRIu64 " %s%s, ", count, unit_of(series),
	    plural(count));
	if (series_counts_bytes(series) && count >= 1024)
		text_printf(out, "%s, ", size_in_words((double)count).text);
	text_printf(out, "%.2f%%", percent(count, series->total));
}
