/* pmc summary: for each event, the names of processes with most of it. */
#include <inttypes.h>

#include "statstyle.h"
#include "tools/formats/escape.h"

static void
put_names(struct text *out, const struct survey *survey, struct facts facts,
    size_t rows, const char *indent)
{
	for (size_t i = 0; i < facts.count && rows > 0; i++) {
		if (facts.all[i].number == NO_NAME)
			continue;
		text_puts(out, indent);
		text_escape(out, DIALECT_TERMINAL,
		    name_text(&survey->names, facts.all[i].number));
		text_printf(out, ": %" PRIu64 "\n", facts.all[i].samples);
		rows--;
	}
}

/* The one of most samples. */
static uint64_t
rate_of(struct facts rates)
{
	const struct fact *usual = rates.all;

	for (size_t i = 1; i < rates.count; i++)
		if (rates.all[i].samples > usual->samples)
			usual = &rates.all[i];
	return (usual->value);
}

static void
put_in_full(struct text *out, const struct survey *survey,
    const struct pmclog_event *event)
{
	text_printf(out, "idx: %" PRIu32 " name: ", event->number);
	text_escape(out, DIALECT_TERMINAL, event->name);
	text_printf(out, " rate: %" PRIu64 "\n",
	    rate_of(survey_facts(survey, 0, event->index, TOPIC_RATE)));
	put_names(out, survey,
	    survey_facts(survey, 0, event->index, TOPIC_NAME), SIZE_MAX, "");
}

void
stat_summary_report(struct text *out, const struct survey *survey,
    const struct style *style)
{
	const struct pmclog_event *event;

	for (size_t i = 0; (event = pmclog_file_event(survey->log, i)) != NULL;
	     i++) {
		if (event->samples == 0)
			continue;
		if (style->stat->in_full) {
			put_in_full(out, survey, event);
			continue;
		}
		text_escape(out, DIALECT_TERMINAL, event->name);
		text_puts(out, ":\n");
		put_names(out, survey,
		    survey_facts(survey, 0, i, TOPIC_NAME_WEIGHT), style->rows,
		    "\t");
	}
}
