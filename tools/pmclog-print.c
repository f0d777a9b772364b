/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-print: a log's records as text. */
#include "tools/command/command.h"
#include "tools/extract/list.h"

static int
run(const char *log, const struct options *options)
{
	return (list_records(log, print_render, options));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-print",
		.about =
		    "Print the records of a hwpmc log, as pmcstat -R does.\n",
		.examples =
		    "  pmclog-print run.pmclog | less\n"
		    "  pmclog-print run.pmclog.xz | grep '^exec'\n"
		    "  pmclog-print run.pmclog --pid 812 --sort --symbols -r router-files\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES |
		    OPTIONS_SELECTORS | OPTIONS_RECORDS | OPTIONS_LISTING,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
