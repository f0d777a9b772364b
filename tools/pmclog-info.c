/* pmclog-info: what a log holds, and what is wrong with the capture. */
#include "cli/command.h"
#include "cli/images.h"
#include "cli/message.h"
#include "cli/output.h"
#include "formats/formats.h"

static int
report(const struct input *input, struct pmcimage_set *images,
    const struct options *options)
{
	const struct format *format = format_called(options->json ?
		"info-json" :
		"info");
	struct pmclog_error error;
	struct survey survey;
	struct output output;
	int status = output_open(&output, options->output, input);

	if (status != EX_OK)
		return (status);
	error = survey_take(&survey, input->log, images, options->jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		format->report(&output.text, &survey,
		    &(struct style){ input->name, options->rows });
	survey_release(&survey);
	status = output_close(&output, error.fault == PMCLOG_FAULT_NONE);
	if (status == EX_OK)
		status = input_fail(input, &error);
	return (status == EX_OK ? input_report_flaws(input) : status);
}

static int
run(const char *log, const struct options *options)
{
	struct pmcimage_set *images;
	struct input input;
	int status = images_open(&images, options);

	if (status == EX_OK &&
	    (status = input_open(&input, log, options)) == EX_OK) {
		status = report(&input, images, options);
		input_close(&input);
	}
	pmcimage_set_free(images);
	return (status);
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmclog-info",
		.about =
		    "Say what a hwpmc log holds, what is wrong with the capture, and how to record\n"
		    "a better one.\n",
		.examples =
		    "  pmclog-info run.pmclog\n"
		    "  pmclog-info router.pmclog.xz -r router-files --tsc-freq 1.5GHz\n"
		    "  pmclog-info run.pmclog --json | jq -r '.logs[].missing_images[].path'\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES | OPTIONS_INFO,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
