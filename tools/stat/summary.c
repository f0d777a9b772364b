/* SPDX-License-Identifier: BSD-2-Clause */
/* pmc summary: for each event, the processes that had most of it. */
#include <inttypes.h>

#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/cli/values.h"
#include "tools/command/command.h"
#include "tools/command/output/output.h"
#include "tools/formats/escape.h"
#include "tools/formats/phrases.h"
#include "tools/info/log_stats.h"
#include "tools/stat/formats/statstyle.h"

#include "forms.h"

static void
put_names(struct outbuf *out, const struct log_stats *stats,
    struct stat_rows stat_rows, size_t rows, const char *indent)
{
	for (size_t i = 0; i < stat_rows.count && rows > 0; i++) {
		if (stat_rows.all[i].number == NO_NAME)
			continue;
		outbuf_puts(out, indent);
		outbuf_escape(out, DIALECT_TERMINAL,
		    name_text(&stats->names, stat_rows.all[i].number));
		outbuf_printf(out, ": %" PRIu64 "\n", stat_rows.all[i].samples);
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

static void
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

struct summary_options {
	struct options options;
	unsigned top;
	bool in_full;
};

#define INTO(kind, member) \
	0, parse_##kind, offsetof(struct summary_options, member)

/* clang-format off */
static const struct option_row rows[] = {
	{ "topk", 'k', "N", "list the top N names (default 5)",
	    INTO(number, top), 0, INT32_MAX },
	{ "full", 'f', NULL, "list all names, and count samples, not events",
	    INTO(flag, in_full) },
	{ NULL },
};
/* clang-format on */

static void
report_gaps(const struct input *input, const struct log_stats *stats,
    bool in_full)
{
	uint64_t nameless = 0, rateless = 0;

	for (size_t i = 0; i < stats->row_count; i++) {
		const struct stat_row *stat_row = &stats->rows[i];

		if (stat_row->topic == TOPIC_NAME &&
		    stat_row->number == NO_NAME)
			nameless += stat_row->samples;
		if (stat_row->topic == TOPIC_RATE && stat_row->value == 0 &&
		    !in_full)
			rateless += stat_row->samples;
	}
	if (nameless > 0)
		note("%s: not listed: %" PRIu64
		     " sample%s of processes with no name",
		    input->name, nameless, plural(nameless));
	if (rateless > 0)
		note("%s: has no sampling rate for %" PRIu64 " sample%s; each "
		     "counts as 1",
		    input->name, rateless, plural(rateless));
	input_report_gaps(input, false);
}

static int
summarize(const struct input *input, const struct summary_options *options)
{
	struct stat_style stat = { .rows = options->top,
		.in_full = options->in_full };
	struct pmclog_error error;
	struct log_stats stats;
	struct output output;
	int status = output_open(&output, NULL, input);

	if (status != EX_OK)
		return (status);
	error = log_stats_count_names(&stats, input->log,
	    options->options.jobs);
	if (!is_error(error))
		stat_summary_report(&output.out, &stats, &stat);
	if ((status = output_conclude(&output, input, &error)) == EX_OK)
		report_gaps(input, &stats, options->in_full);
	log_stats_release(&stats);
	return (status);
}

static int
run(const char *none, const struct options *options)
{
	struct input input;
	int status;

	(void)none;
	if (options->operands.count != 1)
		return (fail_usage("summary takes one log"));
	if ((status = input_open(&input, options->operands.all[0], options)) !=
	    EX_OK)
		return (status);
	if ((status = summarize(&input,
		 (const struct summary_options *)options)) == EX_OK)
		status = input_report_flaws(&input);
	input_close(&input);
	return (status);
}

int
summary_main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-stat summary",
		.usage = "[FLAG]... LOG",
		.about =
		    "Total each event of a hwpmc log by process name, as pmc summary does.\n",
		.examples = "  pmclog-stat summary -k 10 run.pmclog\n",
		.option_groups = OPTIONS_PMC,
		.operands = OPERANDS_OWN,
		.own_rows = rows,
		.run = run,
	};
	struct summary_options options = { .top = 5 };

	return (command_main_into(&command, &options.options, argc, argv));
}
