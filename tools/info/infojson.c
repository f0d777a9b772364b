/* SPDX-License-Identifier: BSD-2-Clause */
/* A log's statistics as one JSON object. pmclog-info(1) lists the keys. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "tools/formats/advice.h"
#include "tools/formats/phrases.h"

#include "log_stats.h"

typedef void put_function(struct outbuf *, const struct log_stats *,
    const struct stat_row *);

/* Of any member but an object's first. */
static void
put_key(struct outbuf *out, const char *key)
{
	outbuf_printf(out, ", \"%s\": ", key);
}

/* An empty string is not known. */
static void
put_string(struct outbuf *out, const char *key, const char *value)
{
	put_key(out, key);
	outbuf_quote(out, value == NULL || value[0] == '\0' ? NULL : value);
}

static void
put_number(struct outbuf *out, const char *key, uint64_t value)
{
	outbuf_printf(out, ", \"%s\": %" PRIu64, key, value);
}

/* Zero is not known. */
static void
put_known(struct outbuf *out, const char *key, uint64_t value)
{
	if (value != 0)
		put_number(out, key, value);
	else
		put_string(out, key, NULL);
}

static void
put_span(struct outbuf *out, const char *key, const struct pmclog_part *part,
    uint64_t ticks)
{
	outbuf_printf(out,
	    ", \"%s\": {\"ticks\": %" PRIu64 ", \"seconds\": ", key, ticks);
	if (part->tsc_freq == 0)
		outbuf_puts(out, "null}");
	else
		outbuf_printf(out, "%.9f}",
		    (double)ticks / (double)part->tsc_freq);
}

static void
put_list(struct outbuf *out, const char *key, const struct log_stats *stats,
    struct stat_rows rows, put_function *put)
{
	put_key(out, key);
	outbuf_puts(out, "[");
	for (size_t i = 0; i < rows.count; i++) {
		outbuf_puts(out, i > 0 ? ", " : "");
		put(out, stats, &rows.all[i]);
	}
	outbuf_puts(out, "]");
}

static void
put_image(struct outbuf *out, const struct pmcimage_info *image)
{
	outbuf_puts(out, "{\"path\": ");
	outbuf_quote(out, image == NULL ? NULL : image->path);
	put_string(out, "file",
	    image != NULL && image->status == PMCIMAGE_FOUND ? image->file :
							       NULL);
}

/* Only for an event with several rates, whose samples do not count alike. */
static void
put_weight(struct outbuf *out, const struct log_stats *stats,
    const struct stat_row *row, uint32_t event)
{
	if (row->lacks_rate ||
	    log_stats_find(stats, row->part, event, TOPIC_RATE).count < 2)
		return;
	put_key(out, "weight");
	outbuf_printf(out, "%.0f", row->events);
}

static void
put_fact(struct outbuf *out, const struct log_stats *stats,
    const struct stat_row *row)
{
	switch (row->topic) {
	case TOPIC_RATE:
		outbuf_printf(out, "%" PRIu64, row->value);
		return;
	case TOPIC_COUNTER:
		outbuf_printf(out, "{\"mode\": \"%s\", \"callchains\": %s}",
		    mode_name(row->number), row->value ? "true" : "false");
		return;
	case TOPIC_CPU:
		outbuf_printf(out, "{\"cpu\": %" PRIu32, row->number);
		break;
	case TOPIC_JAIL:
		outbuf_puts(out, "{\"name\": ");
		outbuf_quote(out,
		    jail_label(jail_text(&stats->names, row->value)));
		break;
	case TOPIC_PROCESS:
		outbuf_printf(out, "{\"pid\": %" PRId32, (int32_t)row->number);
		put_string(out, "name", name_text(&stats->names, row->value));
		break;
	case TOPIC_MISSING:
		put_image(out, row->image);
		outbuf_puts(out, ", \"why\": \"");
		describe_absence(out, DIALECT_JSON, row->image);
		outbuf_puts(out, "\"");
		break;
	default:
		put_image(out, row->image);
		break;
	}
	put_number(out, "samples", row->samples);
	put_weight(out, stats, row, row->event);
	outbuf_puts(out, "}");
}

static void
put_event(struct outbuf *out, const struct log_stats *stats,
    const struct stat_row *row)
{
	const struct pmclog_event *event = pmclog_file_event(stats->log,
	    row->number);
	struct slicing slicing = slicing_of(stats, row->part);
	uint64_t slices[SLICES_MAX];

#define FACTS(topic) log_stats_find(stats, row->part, row->number, topic)
	outbuf_puts(out, "\n  {\"name\": ");
	outbuf_quote(out, event->name);
	outbuf_printf(out, ", \"named\": %s", event->named ? "true" : "false");
	outbuf_printf(out, ", \"assumed\": %s",
	    event->is_assumed ? "true" : "false");
	put_number(out, "number", event->number);
	put_key(out, "unit");
	outbuf_quote(out, event->unit[0] == '\0' ? "events" : event->unit);
	put_known(out, "frequency", event->frequency);
	put_number(out, "samples", row->samples);
	put_weight(out, stats, row, row->number);
	put_number(out, "user_samples", stat_rows_samples(FACTS(TOPIC_USER)));
	put_number(out, "idle_samples",
	    capture_totals(&stats->profile.capture,
		event_key_of(stats->log, row->part, event))
		.idle);
	put_list(out, "rates", stats, FACTS(TOPIC_RATE), put_fact);
	put_list(out, "counters", stats, FACTS(TOPIC_COUNTER), put_fact);
	put_list(out, "cpus", stats, FACTS(TOPIC_CPU), put_fact);
	put_list(out, "jails", stats, FACTS(TOPIC_JAIL), put_fact);
	put_list(out, "processes", stats, FACTS(TOPIC_PROCESS), put_fact);
	put_list(out, "images", stats, FACTS(TOPIC_IMAGE), put_fact);
#undef FACTS
	log_stats_slices(stats, row->part, row->number, slices);
	put_key(out, "over_time");
	for (uint32_t i = 0; i < slicing.count; i++)
		outbuf_printf(out, "%s%" PRIu64, i > 0 ? ", " : "[", slices[i]);
	outbuf_puts(out, "]}");
}

static void
put_problems(struct outbuf *out, const struct log_stats *stats,
    struct problems problems)
{
	outbuf_puts(out, ", \"problems\": [");
	for (size_t i = 0; i < problems.count; i++) {
		const struct problem *problem = &problems.all[i];

		outbuf_printf(out, "%s\n  {\"id\": \"%s\"", i > 0 ? "," : "",
		    problem_id(problem));
		put_string(out, "event", problem->event);
		outbuf_puts(out, ", \"text\": \"");
		describe_problem(out, DIALECT_JSON, stats->log, problem);
		outbuf_puts(out, "\", \"advice\": \"");
		describe_remedy(out, stats->log, problem);
		outbuf_puts(out, "\"}");
	}
	outbuf_puts(out, "]");
}

static void
put_machine(struct outbuf *out, const struct pmclog_part *part)
{
	outbuf_printf(out, "\n {\"version\": \"%u.%" PRIu32 "\"",
	    part->format.abi, part->version >> 16 & 0xff);
	put_string(out, "system",
	    part->system[0] != '\0' ? part->system : "FreeBSD");
	put_string(out, "release", part->release);
	put_string(out, "kernel_build_id", part->kernel_build_id);
	put_string(out, "architecture", part->architecture);
	put_number(out, "bits", (uint64_t)8 * part->format.word_size);
	put_string(out, "byte_order",
	    part->format.big_endian ? "big" : "little");
	put_string(out, "cpu", pmclog_cpu_name(part->cputype));
	put_number(out, "cputype", part->cputype);
	put_string(out, "cpuid", part->cpuid);
	put_string(out, "cpu_model", part->cpu_model);
}

static void
put_part(struct outbuf *out, const struct log_stats *stats, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(stats->log, index);
	struct stat_rows events = log_stats_find(stats, index, ALL_EVENTS,
	    TOPIC_EVENT);
	char date[DATE_SIZE];

	put_machine(out, part);
	put_known(out, "tsc_freq", part->tsc_freq);
	put_string(out, "start", format_start(date, part) ? date : NULL);
	put_span(out, "length", part, log_stats_length(stats, index));
	put_span(out, "step", part, slicing_of(stats, index).ticks);
	put_number(out, "samples", stat_rows_samples(events));
	if (is_from_pmclog_record(part) && part->uncounted_drops == 0)
		put_number(out, "dropped", part->dropped);
	else
		put_known(out, "dropped", part->dropped);
	put_number(out, "uncounted_drops", part->uncounted_drops);
	put_number(out, "overwritten", part->overwritten);
	put_list(out, "events", stats, events, put_event);
	put_list(out, "missing_images", stats,
	    log_stats_find(stats, index, ALL_EVENTS, TOPIC_MISSING), put_fact);
	put_problems(out, stats, problems_in_part(stats, index));
	outbuf_puts(out, "}");
}

static void
put_flaws(struct outbuf *out, const struct pmclog_file *log)
{
	const struct pmclog_error *flaw;
	char words[256];

	outbuf_puts(out, ", \"flaws\": [");
	for (size_t i = 0; (flaw = pmclog_file_flaw(log, i)) != NULL; i++) {
		outbuf_printf(out, "%s\n {\"offset\": %" PRIu64,
		    i > 0 ? "," : "", flaw->offset);
		put_string(out, "text",
		    pmclog_error_text(flaw, words, sizeof(words)));
		outbuf_puts(out, "}");
	}
	outbuf_puts(out, "]");
}

void
info_write_json(struct outbuf *out, const struct log_stats *stats,
    const char *title)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < pmclog_file_events(stats->log); i++)
		samples += pmclog_file_event(stats->log, i)->samples;
	outbuf_puts(out, "{\"file\": ");
	outbuf_quote(out, title);
	put_number(out, "samples", samples);
	outbuf_puts(out, ", \"logs\": [");
	for (uint32_t i = 0; i < pmclog_file_parts(stats->log); i++) {
		outbuf_puts(out, i > 0 ? "," : "");
		put_part(out, stats, i);
	}
	outbuf_puts(out, "]");
	put_flaws(out, stats->log);
	outbuf_puts(out, "}\n");
}
