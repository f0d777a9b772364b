/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-filter: a smaller, valid log. */
#include "tools/cli/message.h"
#include "tools/cli/values.h"
#include "tools/command/command.h"
#include "tools/command/output/output.h"
#include "tools/extract/list.h"

struct filter_options {
	struct options options;
	bool log_only;
};

static const struct option_row rows[] = {
	{ .name = "log-only",
	    .help = "if LOG is an archive, write only the log in it",
	    .parse = parse_flag,
	    .member = offsetof(struct filter_options, log_only) },
	{ 0 },
};

static int
run(const char *log, const struct options *options)
{
	bool log_only = ((const struct filter_options *)options)->log_only;
	int status = output_spare_terminal(options->output, 'o');

	return (status != EX_OK ? status :
				  list_extract(log, !log_only, options));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-filter",
		.about =
		    "Write a hwpmc log with the selected samples, and the records that they need.\n"
		    "If LOG is an archive, so is the output, with the images that the samples use.\n",
		.examples =
		    "  pmclog-filter run.pmclog --process nginx -o nginx.pmclog\n"
		    "  pmclog-filter run.pmclog --cpu 0-3 --kernel --from 2s --to 5s -o part.pmclog\n"
		    "  pmclog-filter run.pmclog.xz --invert --process idle -o busy.pmclog.xz\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_SELECTORS |
		    OPTIONS_RECORDS,
		.own_rows = rows,
		.run = run,
		.copies_log = true,
	};
	struct filter_options options = { 0 };

	return (command_main_into(&command, &options.options, argc, argv));
}
