/* A survey as one JSON object. pmclog-info(1) lists the keys. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "tools/formats/advice.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"

typedef void put_function(struct text *, const struct survey *,
    const struct fact *);

/* Of any member but an object's first. */
static void
put_key(struct text *out, const char *key)
{
	text_printf(out, ", \"%s\": ", key);
}

/* An empty string is not known. */
static void
put_string(struct text *out, const char *key, const char *value)
{
	put_key(out, key);
	text_quote(out, value == NULL || value[0] == '\0' ? NULL : value);
}

static void
put_number(struct text *out, const char *key, uint64_t value)
{
	text_printf(out, ", \"%s\": %" PRIu64, key, value);
}

/* Zero is not known. */
static void
put_known(struct text *out, const char *key, uint64_t value)
{
	if (value != 0)
		put_number(out, key, value);
	else
		put_string(out, key, NULL);
}

static void
put_span(struct text *out, const char *key, const struct pmclog_part *part,
    uint64_t ticks)
{
	text_printf(out,
	    ", \"%s\": {\"ticks\": %" PRIu64 ", \"seconds\": ", key, ticks);
	if (part->tsc_freq == 0)
		text_puts(out, "null}");
	else
		text_printf(out, "%.9f}",
		    (double)ticks / (double)part->tsc_freq);
}

static void
put_list(struct text *out, const char *key, const struct survey *survey,
    struct facts facts, put_function *put)
{
	put_key(out, key);
	text_puts(out, "[");
	for (size_t i = 0; i < facts.count; i++) {
		text_puts(out, i > 0 ? ", " : "");
		put(out, survey, &facts.all[i]);
	}
	text_puts(out, "]");
}

static void
put_image(struct text *out, const struct pmcimage_info *image)
{
	text_puts(out, "{\"path\": ");
	text_quote(out, image == NULL ? NULL : image->path);
	put_string(out, "file",
	    image != NULL && image->status == PMCIMAGE_FOUND ? image->file :
							       NULL);
}

/* Only for an event with several rates, whose samples do not count alike. */
static void
put_weight(struct text *out, const struct survey *survey,
    const struct fact *fact, uint32_t event)
{
	if (fact->lacks_rate ||
	    survey_facts(survey, fact->part, event, TOPIC_RATE).count < 2)
		return;
	put_key(out, "weight");
	text_printf(out, "%.0f", fact->events);
}

static void
put_fact(struct text *out, const struct survey *survey,
    const struct fact *fact)
{
	switch (fact->topic) {
	case TOPIC_RATE:
		text_printf(out, "%" PRIu64, fact->value);
		return;
	case TOPIC_COUNTER:
		text_printf(out, "{\"mode\": \"%s\", \"callchains\": %s}",
		    mode_name(fact->number), fact->value ? "true" : "false");
		return;
	case TOPIC_CPU:
		text_printf(out, "{\"cpu\": %" PRIu32, fact->number);
		break;
	case TOPIC_JAIL:
		text_puts(out, "{\"name\": ");
		text_quote(out,
		    jail_label(jail_text(&survey->names, fact->value)));
		break;
	case TOPIC_PROCESS:
		text_printf(out, "{\"pid\": %" PRId32, (int32_t)fact->number);
		put_string(out, "name",
		    name_text(&survey->names, fact->value));
		break;
	case TOPIC_MISSING:
		put_image(out, fact->image);
		text_puts(out, ", \"why\": \"");
		describe_absence(out, DIALECT_JSON, fact->image);
		text_puts(out, "\"");
		break;
	default:
		put_image(out, fact->image);
		break;
	}
	put_number(out, "samples", fact->samples);
	put_weight(out, survey, fact, fact->event);
	text_puts(out, "}");
}

static void
put_event(struct text *out, const struct survey *survey,
    const struct fact *fact)
{
	const struct pmclog_event *event = pmclog_file_event(survey->log,
	    fact->number);
	struct slicing slicing = slicing_of(survey, fact->part);
	uint64_t slices[SLICES_MAX];

#define FACTS(topic) survey_facts(survey, fact->part, fact->number, topic)
	text_puts(out, "\n  {\"name\": ");
	text_quote(out, event->name);
	text_printf(out, ", \"named\": %s", event->named ? "true" : "false");
	text_printf(out, ", \"assumed\": %s",
	    event->is_assumed ? "true" : "false");
	put_number(out, "number", event->number);
	put_key(out, "unit");
	text_quote(out, event->unit[0] == '\0' ? "events" : event->unit);
	put_known(out, "frequency", event->frequency);
	put_number(out, "samples", fact->samples);
	put_weight(out, survey, fact, fact->number);
	put_number(out, "user_samples", facts_samples(FACTS(TOPIC_USER)));
	put_number(out, "idle_samples",
	    capture_totals(&survey->capture,
		event_key_of(survey->log, fact->part, event))
		.idle);
	put_list(out, "rates", survey, FACTS(TOPIC_RATE), put_fact);
	put_list(out, "counters", survey, FACTS(TOPIC_COUNTER), put_fact);
	put_list(out, "cpus", survey, FACTS(TOPIC_CPU), put_fact);
	put_list(out, "jails", survey, FACTS(TOPIC_JAIL), put_fact);
	put_list(out, "processes", survey, FACTS(TOPIC_PROCESS), put_fact);
	put_list(out, "images", survey, FACTS(TOPIC_IMAGE), put_fact);
#undef FACTS
	survey_slices(survey, fact->part, fact->number, slices);
	put_key(out, "over_time");
	for (uint32_t i = 0; i < slicing.count; i++)
		text_printf(out, "%s%" PRIu64, i > 0 ? ", " : "[", slices[i]);
	text_puts(out, "]}");
}

static void
put_problems(struct text *out, const struct survey *survey,
    struct problems problems)
{
	text_puts(out, ", \"problems\": [");
	for (size_t i = 0; i < problems.count; i++) {
		const struct problem *problem = &problems.all[i];

		text_printf(out, "%s\n  {\"id\": \"%s\"", i > 0 ? "," : "",
		    problem_id(problem));
		put_string(out, "event", problem->event);
		text_puts(out, ", \"text\": \"");
		describe_problem(out, DIALECT_JSON, survey->log, problem);
		text_puts(out, "\", \"advice\": \"");
		describe_cure(out, survey->log, problem);
		text_puts(out, "\"}");
	}
	text_puts(out, "]");
}

static void
put_machine(struct text *out, const struct pmclog_part *part)
{
	text_printf(out, "\n {\"version\": \"%u.%" PRIu32 "\"",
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
put_part(struct text *out, const struct survey *survey,
    const struct problems *problems, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(survey->log, index);
	struct facts events = survey_facts(survey, index, ALL_EVENTS,
	    TOPIC_EVENT);
	char date[DATE_SIZE];

	put_machine(out, part);
	put_known(out, "tsc_freq", part->tsc_freq);
	put_string(out, "start", format_start(date, part) ? date : NULL);
	put_span(out, "length", part, survey_length(survey, index));
	put_span(out, "step", part, slicing_of(survey, index).ticks);
	put_number(out, "samples", facts_samples(events));
	if (is_from_pmclog_record(part) && part->uncounted_drops == 0)
		put_number(out, "dropped", part->dropped);
	else
		put_known(out, "dropped", part->dropped);
	put_number(out, "uncounted_drops", part->uncounted_drops);
	put_number(out, "overwritten", part->overwritten);
	put_list(out, "events", survey, events, put_event);
	put_list(out, "missing_images", survey,
	    survey_facts(survey, index, ALL_EVENTS, TOPIC_MISSING), put_fact);
	put_problems(out, survey, problems_in_part(problems, index));
	text_puts(out, "}");
}

static void
put_flaws(struct text *out, const struct pmclog_file *log)
{
	const struct pmclog_error *flaw;
	char words[256];

	text_puts(out, ", \"flaws\": [");
	for (size_t i = 0; (flaw = pmclog_file_flaw(log, i)) != NULL; i++) {
		text_printf(out, "%s\n {\"offset\": %" PRIu64,
		    i > 0 ? "," : "", flaw->offset);
		put_string(out, "text",
		    pmclog_error_text(flaw, words, sizeof(words)));
		text_puts(out, "}");
	}
	text_puts(out, "]");
}

void
info_json_report(struct text *out, const struct survey *survey,
    const struct style *style)
{
	struct problems problems = problems_of_survey(survey);
	uint64_t samples = 0;

	if (problems.failed)
		text_fail(out, ENOMEM);
	for (size_t i = 0; i < pmclog_file_events(survey->log); i++)
		samples += pmclog_file_event(survey->log, i)->samples;
	text_puts(out, "{\"file\": ");
	text_quote(out, style->title);
	put_number(out, "samples", samples);
	text_puts(out, ", \"logs\": [");
	for (uint32_t i = 0; i < pmclog_file_parts(survey->log); i++) {
		text_puts(out, i > 0 ? "," : "");
		put_part(out, survey, &problems, i);
	}
	text_puts(out, "]");
	put_flaws(out, survey->log);
	text_puts(out, "}\n");
	problems_release(&problems);
}
