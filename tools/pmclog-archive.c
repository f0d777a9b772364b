/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-archive: a log and the files that name its addresses, in one file. */
#include "tools/cli/message.h"
#include "tools/command/command.h"
#include "tools/command/images.h"
#include "tools/command/output/output.h"
#include "tools/extract/pack.h"

static int
run(const char *log, const struct options *options)
{
	if (output_is_terminal(options->output))
		return (fail_usage(
		    "cannot write an archive to a terminal; name a file with -o"));
	return (images_and_input(log, options, pack_archive));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-archive",
		.about =
		    "Pack a hwpmc log with its sampled programs, libraries and debug files into a\n"
		    "compressed tar file, which the other commands accept in place of the log.\n"
		    "The compression is gzip, unless FILE's extension selects another.\n",
		.examples =
		    "  pmclog-archive run.pmclog -o run.tar.gz\n"
		    "  pmclog-archive run.pmclog -r kernel.txz -r kernel-dbg.txz -o run.tar.zst\n"
		    "  pmcgraph run.tar.zst -o run.svg\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES,
		.run = run,
		.copies_log = true,
	};

	return (command_main(&command, argc, argv));
}
