/* pmclog-record: writes hwpmc logs of the CPU on Linux, and of the heap. */
#include <stdlib.h>

#include "cli/command.h"
#include "cli/message.h"
#include "heap/heap.h"

static int
run(const char *log, const struct options *options)
{
	struct record_request request = *(const struct record_request *)options;
	int status = request_settle(&request);

	(void)log;
	return (status != EX_OK ?
		status :
		recording_run(&request,
		    request.allocations ? sample_heap : sample_events));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-record",
		.usage = "[OPTION]... -O LOG [COMMAND [ARGUMENT]...]",
		.about =
		    "Sample a command, running processes or all of a Linux system into a hwpmc log.\n"
		    "Stacks need frame pointers. An EVENT is cycles, instructions, cpu-clock,\n"
		    "page-faults or another of pmclog-record(1); add ,usr or ,os for one mode.\n"
		    "With --allocations it samples the heap, on FreeBSD too, and needs no frame\n"
		    "pointers.\n",
		.examples =
		    "  pmclog-record -O run.pmclog make -j8\n"
		    "  pmclog-record -O run.pmclog -t 1234 -l 10\n"
		    "  pmclog-record -O run.pmclog -n 250000 -P cpu-clock node --perf-prof app.js\n"
		    "  pmclog-record -O heap.pmclog --allocations python3 job.py\n"
		    "  sudo pmclog-record -S cycles -O - | pmclog-ring --keep 60s -o incident\n",
		.option_groups = OPTIONS_RECORDER,
		.operands = OPERANDS_OWN,
		.own_rows = record_rows,
		.is_not_a_reader = true,
		.run = run,
	};
	struct record_request request = { 0 };
	int status = command_main_into(&command, &request.options, argc, argv);

	free(request.targets.all);
	return (status);
}
