/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-record: writes hwpmc logs of the CPU and of the heap. */
#include <stdlib.h>
#include <unistd.h>

#include "tools/cli/message.h"
#include "tools/command/command.h"
#include "tools/command/output/output.h"
#include "tools/heap/heap.h"

static int
print_events(void)
{
	struct outbuf names = { .fd = STDOUT_FILENO };
	int status = list_events(&names);

	outbuf_flush(&names);
	free(names.bytes);
	return (status != EX_OK ?
		status :
		output_report("standard output", names.error));
}

static int
run(const char *log, const struct options *options)
{
	struct record_request request = *(const struct record_request *)options;
	int status;

	(void)log;
	if (request.list_events)
		return (print_events());
	if ((status = request_finish(&request)) != EX_OK)
		return (status);
	return (recording_run(&request,
	    request.allocations ? sample_heap : sample_events));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-record",
		.usage = "[OPTION]... [COMMAND [ARGUMENT]...]",
		.about =
		    "Sample a command, running processes or the whole system into a hwpmc log, on\n"
		    "FreeBSD or Linux. An EVENT is cycles, instructions, cpu-clock or another that\n"
		    "-L lists; add ,usr or ,os to sample only user or kernel mode. Its stacks need\n"
		    "frame pointers, except on Linux on x86-64. Those of --allocations never do.\n",
		.examples =
		    "  pmclog-record make -j8\n"
		    "  pmclog-record -O run.pmclog -t 1234 -l 10\n"
		    "  pmclog-record -O run.pmclog -F 4kHz node --perf-prof app.js\n"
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
