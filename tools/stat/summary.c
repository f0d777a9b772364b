/* pmc summary: which processes had most of each event. */
#include <inttypes.h>

#include "tools/cli/message.h"
#include "tools/cli/values.h"
#include "tools/command/command.h"
#include "tools/command/output.h"
#include "tools/formats/phrases.h"
#include "tools/stat/formats/statstyle.h"

#include "forms.h"

struct summary_options {
	struct options options;
	unsigned top;
	bool in_full;
};

#define INTO(kind, member) \
	0, take_##kind, offsetof(struct summary_options, member)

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
		const struct stat_row *fact = &stats->rows[i];

		if (fact->topic == TOPIC_NAME && fact->number == NO_NAME)
			nameless += fact->samples;
		if (fact->topic == TOPIC_RATE && fact->value == 0 && !in_full)
			rateless += fact->samples;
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
	if (error.fault == PMCLOG_FAULT_NONE)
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
