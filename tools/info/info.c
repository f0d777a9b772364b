/* SPDX-License-Identifier: BSD-2-Clause */
/* A log's statistics as text. */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "tools/formats/advice.h"
#include "tools/formats/phrases.h"

#include "log_stats.h"

#define COLUMNS 78
#define CPUS_IN_A_LINE 5

static void
put_label(struct outbuf *out, const char *label)
{
	outbuf_printf(out, "  %-14s", label);
}

/* No line is written for an empty value. */
static void
put_field(struct outbuf *out, const char *label, const char *value)
{
	if (value == NULL || value[0] == '\0')
		return;
	put_label(out, label);
	outbuf_escape(out, DIALECT_TERMINAL, value);
	outbuf_puts(out, "\n");
}

static void
put_version(struct outbuf *out, const struct pmclog_part *part)
{
	unsigned abi = part->format.abi;

	put_label(out, "version");
	outbuf_printf(out, "%u.%" PRIu32 " (", abi, part->version >> 16 & 0xff);
	if (part->system[0] != '\0')
		outbuf_escape(out, DIALECT_TERMINAL, part->system);
	else
		outbuf_printf(out, "FreeBSD %s",
		    abi == 3	 ? "11 or earlier" :
			abi == 9 ? "12 or 13" :
				   "14 or later");
	outbuf_puts(out, ")\n");
}

static void
put_machine(struct outbuf *out, const struct pmclog_part *part)
{
	const char *cpu = pmclog_cpu_name(part->cputype);

	put_version(out, part);
	put_field(out, "release", part->release);
	put_field(out, "kernel build", part->kernel_build_id);
	put_label(out, "architecture");
	outbuf_printf(out, "%s (%u-bit, %s-endian)\n",
	    part->architecture != NULL ? part->architecture : "unknown",
	    8U * part->format.word_size,
	    part->format.big_endian ? "big" : "little");
	put_label(out, "CPU");
	if (cpu != NULL)
		outbuf_printf(out, "%s\n", cpu);
	else
		outbuf_printf(out, "type 0x%" PRIx32 "\n", part->cputype);
	put_field(out, "CPU id", part->cpuid);
	put_field(out, "CPU model", part->cpu_model);
}

static void
put_recording(struct outbuf *out, const struct pmclog_part *part,
    uint64_t length, uint64_t samples)
{
	char date[DATE_SIZE];

	put_field(out, "start", format_start(date, part) ? date : "unknown");
	put_label(out, "length");
	describe_ticks(out, part, length);
	outbuf_puts(out, "\n");
	put_label(out, "samples");
	outbuf_printf(out, "%" PRIu64 "\n", samples);
	put_label(out, "dropped");
	if (part->dropped > 0)
		outbuf_printf(out, "%" PRIu64 "%s\n", part->dropped,
		    part->uncounted_drops > 0 ? " and more" : "");
	else if (part->uncounted_drops > 0)
		outbuf_puts(out, "some\n");
	else if (is_from_pmclog_record(part))
		outbuf_puts(out, "0\n");
	else
		outbuf_puts(out, "unknown; see sysctl kern.hwpmc.stats\n");
	if (part->overwritten == 0)
		return;
	put_label(out, "overwritten");
	outbuf_printf(out, "%" PRIu64 " older sample%s, in a ring\n",
	    part->overwritten, plural(part->overwritten));
}

/* A slice with any sample shows. */
static void
put_sparkline(struct outbuf *out, const struct log_stats *stats,
    const struct stat_row *event)
{
	static const char *const bars[] = { " ", "▁", "▂", "▃", "▄", "▅", "▆",
		"▇", "█" };
	const struct pmclog_part *part = pmclog_file_part(stats->log,
	    event->part);
	struct slicing slicing = slicing_of(stats, event->part);
	uint64_t slices[SLICES_MAX], most = 1;

	log_stats_slices(stats, event->part, event->number, slices);
	for (uint32_t i = 0; i < slicing.count; i++)
		most = MAX(slices[i], most);
	put_label(out, "over time");
	outbuf_puts(out, "|");
	for (uint32_t i = 0; i < slicing.count; i++)
		outbuf_puts(out,
		    bars[(slices[i] * (nitems(bars) - 1) + most - 1) / most]);
	outbuf_puts(out, "|\n");
	put_label(out, "");
	outbuf_printf(out, "at most %" PRIu64 " in a step of ", most);
	describe_ticks(out, part, slicing.ticks);
	outbuf_puts(out, "\n");
}

static void
put_cpus(struct outbuf *out, struct stat_rows cpus)
{
	for (size_t i = 0; i < cpus.count; i++) {
		bool ends_line = (i + 1) % CPUS_IN_A_LINE == 0 ||
		    i + 1 == cpus.count;

		if (i % CPUS_IN_A_LINE == 0)
			put_label(out, i == 0 ? "by CPU" : "");
		outbuf_printf(out, "%3" PRIu32 ": %-*" PRIu64 "%s",
		    cpus.all[i].number, ends_line ? 0 : 7, cpus.all[i].samples,
		    ends_line ? "\n" : "");
	}
}

static void
put_subject(struct outbuf *out, const struct log_stats *stats,
    const struct stat_row *stat_row)
{
	if (stat_row->topic == TOPIC_JAIL) {
		outbuf_escape(out, DIALECT_TERMINAL,
		    jail_label(jail_text(&stats->names, stat_row->value)));
		return;
	}
	if (stat_row->topic == TOPIC_PROCESS) {
		outbuf_printf(out, "pid %" PRId32 "%s",
		    (int32_t)stat_row->number,
		    stat_row->value == NO_NAME ? "" : " ");
		outbuf_escape(out, DIALECT_TERMINAL,
		    name_text(&stats->names, stat_row->value));
		return;
	}
	outbuf_escape(out, DIALECT_TERMINAL,
	    stat_row->image == NULL ? "[unknown]" : stat_row->image->path);
	if (stat_row->topic == TOPIC_MISSING && stat_row->image != NULL) {
		outbuf_puts(out, ": ");
		describe_absence(out, DIALECT_TERMINAL, stat_row->image);
	}
}

/* What a share is of. Samples of several rates count as their events. */
struct whole {
	uint64_t samples;
	double events; /* 0 if the samples count alike */
};

static double
share_of(struct stat_rows stat_rows, struct whole whole)
{
	return (whole.events > 0 ?
		100 * stat_rows_events(stat_rows) / whole.events :
		percent(stat_rows_samples(stat_rows), whole.samples));
}

static void
put_shares(struct outbuf *out, const char *label, const struct log_stats *stats,
    struct stat_rows stat_rows, struct whole whole, size_t rows)
{
	for (size_t i = 0; i < stat_rows.count; i++) {
		struct stat_rows row = { .all = &stat_rows.all[i], .count = 1 };
		uint64_t samples;

		if (rows != 0 && i == rows)
			row.count = stat_rows.count - i;
		samples = stat_rows_samples(row);
		put_label(out, i == 0 ? label : "");
		if (row.count > 1 && row.all->topic == TOPIC_MISSING)
			outbuf_printf(out, "%7s %9s  ", "-",
			    "-"); /* they overlap */
		else
			outbuf_printf(out, "%6.2f%% %9" PRIu64 "  ",
			    share_of(row, whole), samples);
		if (row.count > 1) {
			outbuf_printf(out, "[%zu more]\n", row.count);
			break;
		}
		put_subject(out, stats, row.all);
		outbuf_puts(out, "\n");
	}
}

static void
put_counters(struct outbuf *out, struct stat_rows counters,
    struct stat_rows rates, const struct pmclog_event *event)
{
	for (size_t i = 0; i < counters.count; i++)
		if (i == 0 ||
		    counters.all[i].number != counters.all[i - 1].number)
			put_field(out, i == 0 ? "counters" : "",
			    mode_name(counters.all[i].number));
	for (size_t i = 0; i < rates.count; i++) {
		put_label(out, i == 0 ? "rate" : "");
		describe_rate(out, event, rates.all[i].value);
		outbuf_puts(out, "\n");
	}
	if (rates.count == 0)
		put_field(out, "rate", "not in the log");
}

static void
put_event(struct outbuf *out, const struct log_stats *stats,
    const struct stat_row *stat_row, size_t rows)
{
	const struct pmclog_event *event = pmclog_file_event(stats->log,
	    stat_row->number);
	uint64_t user, samples = stat_row->samples;
	struct whole whole = { .samples = samples };

#define ROWS_OF(topic) \
	log_stats_find(stats, stat_row->part, stat_row->number, topic)
	outbuf_puts(out, "\nEvent ");
	outbuf_escape(out, DIALECT_TERMINAL, event->name);
	if (event->named)
		outbuf_printf(out, " (0x%" PRIx32 "%s)", event->number,
		    event->is_assumed ? ", name assumed" : "");
	outbuf_printf(out, ": %" PRIu64 " sample%s\n", samples,
	    plural(samples));
	put_counters(out, ROWS_OF(TOPIC_COUNTER), ROWS_OF(TOPIC_RATE), event);
	if (samples == 0)
		return;
	if (ROWS_OF(TOPIC_RATE).count > 1 && !stat_row->lacks_rate) {
		whole.events = stat_row->events;
		put_field(out, "", "so the shares are weighted by rate");
	}
	user = stat_rows_samples(ROWS_OF(TOPIC_USER));
	put_label(out, "by mode");
	outbuf_printf(out, "%.2f%% kernel, %.2f%% user\n",
	    whole.events > 0 ?
		fabs(100 - share_of(ROWS_OF(TOPIC_USER), whole)) :
		percent(samples - user, samples),
	    share_of(ROWS_OF(TOPIC_USER), whole));
	put_sparkline(out, stats, stat_row);
	put_cpus(out, ROWS_OF(TOPIC_CPU));
	put_shares(out, "by jail", stats, ROWS_OF(TOPIC_JAIL), whole, rows);
	put_shares(out, "by process", stats, ROWS_OF(TOPIC_PROCESS), whole,
	    rows);
	put_shares(out, "by image", stats, ROWS_OF(TOPIC_IMAGE), whole, rows);
#undef ROWS_OF
}

/* Moves words to text as a paragraph, broken at blanks. */
static void
put_wrapped(struct outbuf *out, const char *indent, struct outbuf *words)
{
	const char *at = outbuf_string(words);

	outbuf_fail(out, words->error);
	for (; *at != '\0'; indent = "    ") {
		size_t size = wrapped_size(at, COLUMNS - strlen(indent));

		outbuf_printf(out, "%s%.*s\n", indent, (int)size, at);
		at += size + strspn(at + size, " ");
	}
	words->size = 0;
}

static void
put_problems(struct outbuf *out, const struct log_stats *stats,
    struct problems problems)
{
	struct outbuf words = { .fd = OUTBUF_IN_MEMORY };

	outbuf_puts(out,
	    problems.count > 0 ? "\nProblems\n" :
				 "\nNo problem was found with the capture.\n");
	for (size_t i = 0; i < problems.count; i++) {
		describe_problem(&words, DIALECT_TERMINAL, stats->log,
		    &problems.all[i]);
		put_wrapped(out, "  - ", &words);
		describe_remedy(&words, stats->log, &problems.all[i]);
		put_wrapped(out, "    ", &words);
	}
	free(words.bytes);
}

static void
put_part(struct outbuf *out, const struct log_stats *stats, uint32_t index,
    size_t rows)
{
	const struct pmclog_part *part = pmclog_file_part(stats->log, index);
	struct stat_rows events = log_stats_find(stats, index, ALL_EVENTS,
	    TOPIC_EVENT);
	struct stat_rows missing = log_stats_find(stats, index, ALL_EVENTS,
	    TOPIC_MISSING);

	put_machine(out, part);
	put_recording(out, part, log_stats_length(stats, index),
	    stat_rows_samples(events));
	for (size_t i = 0; i < events.count; i++)
		put_event(out, stats, &events.all[i], rows);
	if (missing.count > 0) {
		outbuf_printf(out,
		    "\nImages not found; give their files with -r%s\n",
		    systems_of(part) & SYSTEM_HWPMC ? " or -k" : "");
		put_shares(out, "in chains of", stats, missing,
		    (struct whole){ .samples = stat_rows_samples(events) },
		    rows);
	}
}

static void
put_flaws(struct outbuf *out, const struct pmclog_file *log, size_t rows)
{
	const struct pmclog_error *flaw;
	char words[256];

	for (size_t i = 0; (flaw = pmclog_file_flaw(log, i)) != NULL; i++) {
		outbuf_puts(out, i == 0 ? "\nFlaws of the file\n" : "");
		if (rows != 0 && i == rows) {
			outbuf_puts(out, "  - and more\n");
			break;
		}
		outbuf_printf(out, "  - %s\n",
		    pmclog_error_text(flaw, words, sizeof(words)));
	}
}

void
info_write_text(struct outbuf *out, const struct log_stats *stats,
    const char *title, size_t rows)
{
	size_t count = pmclog_file_parts(stats->log);

	for (uint32_t i = 0; i < count; i++) {
		outbuf_puts(out, i > 0 ? "\n" : "");
		outbuf_escape(out, DIALECT_TERMINAL, title);
		if (count > 1)
			outbuf_printf(out, ", log %" PRIu32 " of %zu", i + 1,
			    count);
		outbuf_puts(out, "\n");
		put_part(out, stats, i, rows);
		put_problems(out, stats, problems_in_part(stats, i));
	}
	put_flaws(out, stats->log, rows);
}
