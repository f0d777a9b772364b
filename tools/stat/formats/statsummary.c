/* pmc summary: for each event, the names of processes with most of it. */
#include <inttypes.h>

#include "statstyle.h"
#include "tools/formats/escape.h"

static void
put_names(struct outbuf *out, const struct log_stats *stats,
    struct stat_rows facts, size_t rows, const char *indent)
{
	for (size_t i = 0; i < facts.count && rows > 0; i++) {
		if (facts.all[i].number == NO_NAME)
			continue;
		outbuf_puts(out, indent);
		outbuf_escape(out, DIALECT_TERMINAL,
		    name_text(&stats->names, facts.all[i].number));
		outbuf_printf(out, ": %" PRIu64 "\n", facts.all[i].samples);
		rows--;
	}
}

/* The one of most samples. */
static uint64_t
rate_of(struct stat_rows rates)
{
	const struct stat_row *usual = rates.all;

	for (size_t i = 1; i < rates.count; i++)
		if (rates.all[i].samples > usual->samples)
			usual = &rates.all[i];
	return (usual->value);
}

static void
put_in_full(struct outbuf *out, const struct log_stats *stats,
    const struct pmclog_event *event)
{
	outbuf_printf(out, "idx: %" PRIu32 " name: ", event->number);
	outbuf_escape(out, DIALECT_TERMINAL, event->name);
	outbuf_printf(out, " rate: %" PRIu64 "\n",
	    rate_of(log_stats_find(stats, 0, event->index, TOPIC_RATE)));
	put_names(out, stats,
	    log_stats_find(stats, 0, event->index, TOPIC_NAME), SIZE_MAX, "");
}

void
stat_summary_report(struct outbuf *out, const struct log_stats *stats,
    const struct stat_style *stat)
{
	const struct pmclog_event *event;

	for (size_t i = 0; (event = pmclog_file_event(stats->log, i)) != NULL;
	     i++) {
		if (event->samples == 0)
			continue;
		if (stat->in_full) {
			put_in_full(out, stats, event);
			continue;
		}
		outbuf_escape(out, DIALECT_TERMINAL, event->name);
		outbuf_puts(out, ":\n");
		put_names(out, stats,
		    log_stats_find(stats, 0, i, TOPIC_NAME_WEIGHT), stat->rows,
		    "\t");
	}
}
