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
put_key(struct text *text, const char *key)
{
	text_printf(text, ", \"%s\": ", key);
}

/* An empty string is not known. */
static void
put_string(struct text *text, const char *key, const char *value)
{
	put_key(text, key);
	text_quote(text, value == NULL || value[0] == '\0' ? NULL : value);
}

static void
put_number(struct text *text, const char *key, uint64_t value)
{
	text_printf(text, ", \"%s\": %" PRIu64, key, value);
}

/* Zero is not known. */
static void
put_known(struct text *text, const char *key, uint64_t value)
{
	if (value != 0)
		put_number(text, key, value);
	else
		put_string(text, key, NULL);
}

static void
put_span(struct text *text, const char *key, const struct pmclog_part *part,
    uint64_t ticks)
{
	text_printf(text,
	    ", \"%s\": {\"ticks\": %" PRIu64 ", \"seconds\": ", key, ticks);
	if (part->tsc_freq == 0)
		text_puts(text, "null}");
	else
		text_printf(text, "%.9f}",
		    (double)ticks / (double)part->tsc_freq);
}

static void
put_list(struct text *text, const char *key, const struct survey *survey,
    struct facts facts, put_function *put)
{
	put_key(text, key);
	text_puts(text, "[");
	for (size_t i = 0; i < facts.count; i++) {
		text_puts(text, i > 0 ? ", " : "");
		put(text, survey, &facts.all[i]);
	}
	text_puts(text, "]");
}

static void
put_image(struct text *text, const struct pmcimage_info *image)
{
	text_puts(text, "{\"path\": ");
	text_quote(text, image == NULL ? NULL : image->path);
	put_string(text, "file",
	    image != NULL && image->status == PMCIMAGE_FOUND ? image->file :
							       NULL);
}

/* Only for an event with several rates, whose samples do not count alike. */
static void
put_weight(struct text *text, const struct survey *survey,
    const struct fact *fact, uint32_t event)
{
	if (fact->lacks_rate ||
	    survey_facts(survey, fact->part, event, TOPIC_RATE).count < 2)
		return;
	put_key(text, "weight");
	text_printf(text, "%.0f", fact->events);
}

static void
put_fact(struct text *text, const struct survey *survey,
    const struct fact *fact)
{
	switch (fact->topic) {
	case TOPIC_RATE:
		text_printf(text, "%" PRIu64, fact->value);
		return;
	case TOPIC_COUNTER:
		text_printf(text, "{\"mode\": \"%s\", \"callchains\": %s}",
		    mode_name(fact->number), fact->value ? "true" : "false");
		return;
	case TOPIC_CPU:
		text_printf(text, "{\"cpu\": %" PRIu32, fact->number);
		break;
	case TOPIC_JAIL:
		text_puts(text, "{\"name\": ");
		text_quote(text,
		    jail_label(jail_text(&survey->names, fact->value)));
		break;
	case TOPIC_PROCESS:
		text_printf(text, "{\"pid\": %" PRId32, (int32_t)fact->number);
		put_string(text, "name",
		    name_text(&survey->names, fact->value));
		break;
	case TOPIC_MISSING:
		put_image(text, fact->image);
		text_puts(text, ", \"why\": \"");
		describe_absence(text, DIALECT_JSON, fact->image);
		text_puts(text, "\"");
		break;
	default:
		put_image(text, fact->image);
		break;
	}
	put_number(text, "samples", fact->samples);
	put_weight(text, survey, fact, fact->event);
	text_puts(text, "}");
}

static void
put_event(struct text *text, const struct survey *survey,
    const struct fact *fact)
{
	const struct pmclog_event *event = pmclog_file_event(survey->log,
	    fact->number);
	struct slicing slicing = slicing_of(survey, fact->part);
	uint64_t slices[SLICES_MAX];

#define FACTS(topic) survey_facts(survey, fact->part, fact->number, topic)
	text_puts(text, "\n  {\"name\": ");
	text_quote(text, event->name);
	text_printf(text, ", \"named\": %s", event->named ? "true" : "false");
	text_printf(text, ", \"assumed\": %s",
	    event->is_assumed ? "true" : "false");
	put_number(text, "number", event->number);
	put_key(text, "unit");
	text_quote(text, event->unit[0] == '\0' ? "events" : event->unit);
	put_known(text, "frequency", event->frequency);
	put_number(text, "samples", fact->samples);
	put_weight(text, survey, fact, fact->number);
	put_number(text, "user_samples", facts_samples(FACTS(TOPIC_USER)));
	put_number(text, "idle_samples",
	    capture_totals(&survey->capture,
		event_key_of(survey->log, fact->part, event))
		.idle);
	put_list(text, "rates", survey, FACTS(TOPIC_RATE), put_fact);
	put_list(text, "counters", survey, FACTS(TOPIC_COUNTER), put_fact);
	put_list(text, "cpus", survey, FACTS(TOPIC_CPU), put_fact);
	put_list(text, "jails", survey, FACTS(TOPIC_JAIL), put_fact);
	put_list(text, "processes", survey, FACTS(TOPIC_PROCESS), put_fact);
	put_list(text, "images", survey, FACTS(TOPIC_IMAGE), put_fact);
#undef FACTS
	survey_slices(survey, fact->part, fact->number, slices);
	put_key(text, "over_time");
	for (uint32_t i = 0; i < slicing.count; i++)
		text_printf(text, "%s%" PRIu64, i > 0 ? ", " : "[", slices[i]);
	text_puts(text, "]}");
}

static void
put_problems(struct text *text, const struct survey *survey,
    struct problems problems)
{
	text_puts(text, ", \"problems\": [");
	for (size_t i = 0; i < problems.count; i++) {
		const struct problem *problem = &problems.all[i];

		text_printf(text, "%s\n  {\"id\": \"%s\"", i > 0 ? "," : "",
		    problem_id(problem));
		put_string(text, "event", problem->event);
		text_puts(text, ", \"text\": \"");
		describe_problem(text, DIALECT_JSON, survey->log, problem);
		text_puts(text, "\", \"advice\": \"");
		describe_cure(text, survey->log, problem);
		text_puts(text, "\"}");
	}
	text_puts(text, "]");
}

static void
put_machine(struct text *text, const struct pmclog_part *part)
{
	text_printf(text, "\n {\"version\": \"%u.%" PRIu32 "\"",
	    part->format.abi, part->version >> 16 & 0xff);
	put_string(text, "system",
	    part->system[0] != '\0' ? part->system : "FreeBSD");
	put_string(text, "release", part->release);
	put_string(text, "kernel_build_id", part->kernel_build_id);
	put_string(text, "architecture", part->architecture);
	put_number(text, "bits", (uint64_t)8 * part->format.word_size);
	put_string(text, "byte_order",
	    part->format.big_endian ? "big" : "little");
	put_string(text, "cpu", pmclog_cpu_name(part->cputype));
	put_number(text, "cputype", part->cputype);
	put_string(text, "cpuid", part->cpuid);
	put_string(text, "cpu_model", part->cpu_model);
}

static void
put_part(struct text *text, const struct survey *survey,
    const struct problems *problems, uint32_t index)
{
	const struct pmclog_part *part = pmclog_file_part(survey->log, index);
	struct facts events = survey_facts(survey, index, ALL_EVENTS,
	    TOPIC_EVENT);
	char date[DATE_SIZE];

	put_machine(text, part);
	put_known(text, "tsc_freq", part->tsc_freq);
	put_string(text, "start", format_start(date, part) ? date : NULL);
	put_span(text, "length", part, survey_length(survey, index));
	put_span(text, "step", part, slicing_of(survey, index).ticks);
	put_number(text, "samples", facts_samples(events));
	if (is_from_pmclog_record(part) && part->uncounted_drops == 0)
		put_number(text, "dropped", part->dropped);
	else
		put_known(text, "dropped", part->dropped);
	put_number(text, "uncounted_drops", part->uncounted_drops);
	put_number(text, "overwritten", part->overwritten);
	put_list(text, "events", survey, events, put_event);
	put_list(text, "missing_images", survey,
	    survey_facts(survey, index, ALL_EVENTS, TOPIC_MISSING), put_fact);
	put_problems(text, survey, problems_in_part(problems, index));
	text_puts(text, "}");
}

static void
put_flaws(struct text *text, const struct pmclog_file *log)
{
	const struct pmclog_error *flaw;
	char words[256];

	text_puts(text, ", \"flaws\": [");
	for (size_t i = 0; (flaw = pmclog_file_flaw(log, i)) != NULL; i++) {
		text_printf(text, "%s\n {\"offset\": %" PRIu64,
		    i > 0 ? "," : "", flaw->offset);
		put_string(text, "text",
		    pmclog_error_text(flaw, words, sizeof(words)));
		text_puts(text, "}");
	}
	text_puts(text, "]");
}

void
info_json_report(struct text *text, const struct survey *survey,
    const struct style *style)
{
	struct problems problems = problems_of_survey(survey);
	uint64_t samples = 0;

	if (problems.failed)
		text_fail(text, ENOMEM);
	for (size_t i = 0; i < pmclog_file_events(survey->log); i++)
		samples += pmclog_file_event(survey->log, i)->samples;
	text_puts(text, "{\"file\": ");
	text_quote(text, style->title);
	put_number(text, "samples", samples);
	text_puts(text, ", \"logs\": [");
	for (uint32_t i = 0; i < pmclog_file_parts(survey->log); i++) {
		text_puts(text, i > 0 ? "," : "");
		put_part(text, survey, &problems, i);
	}
	text_puts(text, "]");
	put_flaws(text, survey->log);
	text_puts(text, "}\n");
	problems_release(&problems);
}
