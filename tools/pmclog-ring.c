/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-ring: keeps the last part of an endless log. */
#include "tools/cli/message.h"
#include "tools/cli/values.h"
#include "tools/command/command.h"
#include "tools/ring/ring.h"
#include "tools/ring/watch.h"

#define INTO(kind, member) \
	0, parse_##kind, offsetof(struct ring_request, member)

/* clang-format off */
static const struct option_row rows[] = {
	{ "keep", 0, "TIME", "keep the samples of the last TIME: 60s, 5m, or\n"
	    "5000t (ticks); the default is all that fit",
	    INTO(time, keep) },
	{ "size", 0, "BYTES", "use at most BYTES of memory (default 64M)",
	    INTO(size, size), RING_SIZE_MIN },
	{ "after", 0, "SECONDS", "keep reading for SECONDS after a signal, to get\n"
	    "the samples still in the kernel's buffers",
	    INTO(seconds, after) },
	{ NULL },
};
/* clang-format on */

static int
run(const char *log, const struct options *options)
{
	return (ring_watch(log, (const struct ring_request *)options));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-ring",
		.usage = "[OPTION]... [LOG]",
		.about =
		    "Keep the newest samples of a continuous hwpmc log in memory, and write them as\n"
		    "a complete log on SIGUSR1 and at the end of the input. An existing FILE is\n"
		    "renamed to FILE.1, and so on. LOG is standard input by default.\n",
		.examples =
		    "  pmcstat -S instructions -O - | pmclog-ring --keep 60s --size 64M -o incident\n"
		    "  pmclog-record -t 1234 -O - | pmclog-ring --keep 5m --after 1 -o slow.zst\n"
		    "  pmclog-ring long.pmclog.xz --keep 10s -o end.pmclog\n"
		    "  pkill -USR1 pmclog-ring\n",
		.option_groups = OPTIONS_RING,
		.own_rows = rows,
		.operands = OPERANDS_LOG_OR_INPUT,
		.is_not_a_reader = true,
		.run = run,
	};
	struct ring_request request = { 0 };

	return (command_main_into(&command, &request.options, argc, argv));
}
