/* pmclog-filter: a smaller, valid log. */
#include "cli/command.h"
#include "cli/list.h"
#include "cli/message.h"
#include "cli/output.h"

static int
run(const char *log, const struct options *options)
{
	int status = output_spare_terminal(options->output, 'o');

	return (status != EX_OK ? status : list_records(log, "log", options));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-filter",
		.about =
		    "Write a hwpmc log with the selected samples, and the records that they need.\n",
		.examples =
		    "  pmclog-filter run.pmclog --process nginx -o nginx.pmclog\n"
		    "  pmclog-filter run.pmclog --cpu 0-3 --kernel --from 2s --to 5s -o part.pmclog\n"
		    "  pmclog-filter run.pmclog.xz --invert --process idle -o busy.pmclog.xz\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_SELECTORS |
		    OPTIONS_RECORDS,
		.run = run,
		.copies_log = true,
	};

	return (command_main(&command, argc, argv));
}
