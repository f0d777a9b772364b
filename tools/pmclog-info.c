/* SPDX-License-Identifier: BSD-2-Clause */
/* pmclog-info: what a log holds, and what is wrong with the capture. */
#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/command/command.h"
#include "tools/command/images.h"
#include "tools/command/output/output.h"
#include "tools/command/warnings.h"
#include "tools/info/log_stats.h"

static int
report(const struct input *input, struct pmcimage_set *images,
    const struct options *options)
{
	struct pmclog_error error;
	struct log_stats stats;
	struct output output;
	int status = output_open(&output, options->output, input);

	if (status != EX_OK)
		return (status);
	error = log_stats_count(&stats, input->log, images, options->jobs);
	if (!is_error(error) && options->json)
		info_write_json(&output.out, &stats, input->title);
	else if (!is_error(error))
		info_write_text(&output.out, &stats, input->title,
		    options->rows);
	if ((status = output_conclude(&output, input, &error)) == EX_OK)
		warnings_print(&stats.profile.sampled, images, options->quiet);
	log_stats_release(&stats);
	return (status);
}

static int
run(const char *log, const struct options *options)
{
	return (images_and_input(log, options, report));
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-info",
		.about =
		    "Report what a hwpmc log contains, what is wrong with the recording, and how to\n"
		    "record a better log.\n",
		.examples =
		    "  pmclog-info run.pmclog\n"
		    "  pmclog-info router.pmclog.xz -r router-files --tsc-freq 1.5GHz\n"
		    "  pmclog-info run.pmclog --json | jq -r '.logs[].missing_images[].path'\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES | OPTIONS_INFO,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
