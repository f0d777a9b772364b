/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-json: a log's records as JSON Lines. */
#include "tools/command/command.h"
#include "tools/extract/list.h"

static int
run(const char *log, const struct options *options)
{
	return (list_records(log, json_render, options));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-json",
		.about =
		    "Print the records of a hwpmc log as JSON Lines, with the keys of pmc filter -j.\n",
		.examples =
		    "  pmclog-json run.pmclog -o run.jsonl\n"
		    "  pmclog-json run.pmclog | jq -r 'select(.type == \"map_in\").pathname'\n"
		    "  pmclog-json run.pmclog --numbers --symbols | jq 'select(.cpu == 3).frames[0]'\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES |
		    OPTIONS_SELECTORS | OPTIONS_RECORDS | OPTIONS_LISTING |
		    OPTIONS_JSON,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
