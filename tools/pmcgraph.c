/* pmcgraph: where a log's samples were taken, as a flame graph or as text. */
#include <string.h>

#include "cli/command.h"
#include "cli/events.h"
#include "cli/images.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/summary.h"
#include "formats/formats.h"

static const char *
base_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return (slash == NULL ? path : slash + 1);
}

static int
choose_format(const struct options *options, const struct format **format)
{
	const char *word = options->format, *dot;

	if (word == NULL && options->output == NULL)
		word = "top";
	if (word == NULL)
		word = (dot = strrchr(base_name(options->output), '.')) ?
		    dot + 1 :
		    "flame";
	*format = format_called(word);
	if (*format != NULL && (*format)->write != NULL)
		return (EX_OK);
	if (options->format != NULL)
		return (fail_usage("unknown format '%s'", word));
	return (fail_usage(
	    "%s: no format has this extension; use .svg, or -f FORMAT",
	    options->output));
}

static int
draw(const struct input *input, struct pmcimage_set *images,
    const struct pmclog_event *event, const struct format *format,
    const struct options *options)
{
	struct style style = { base_name(input->name), options->rows };
	struct pmclog_error error;
	struct profile profile;
	struct output output;
	int status = output_open(&output, options->output, input);

	if (status != EX_OK)
		return (status);
	error = profile_build(&profile, input->log, images, event,
	    options->jobs);
	if (error.fault == PMCLOG_FAULT_NONE)
		format->write(&output.text, &profile, &style);
	status = output_close(&output, error.fault == PMCLOG_FAULT_NONE);
	if (status == EX_OK)
		status = input_fail(input, &error);
	if (status == EX_OK && !options->quiet)
		status = summary_print(&profile);
	profile_release(&profile);
	return (status);
}

/* A damaged log is drawn all the same, and then gives its status. */
static int
read_and_draw(const char *log, struct pmcimage_set *images,
    const struct format *format, const struct options *options)
{
	const struct pmclog_event *event;
	struct input input;
	int status = input_open(&input, log), flaws;

	if (status != EX_OK)
		return (status);
	flaws = input_report_flaws(&input);
	status = events_choose(&input, options->event, &event);
	if (status == EX_OK)
		status = draw(&input, images, event, format, options);
	input_close(&input);
	return (status != EX_OK ? status : flaws);
}

static int
run(const char *log, const struct options *options)
{
	struct pmcimage_set *images = NULL;
	const struct format *format;
	int status = choose_format(options, &format);

	if (status == EX_OK)
		status = images_open(&images, options);
	if (status == EX_OK)
		status = read_and_draw(log, images, format, options);
	pmcimage_set_free(images);
	return (status);
}

int
main(int argc, char **argv)
{
	static const struct command command = {
		.name = "pmcgraph",
		.about =
		    "Show where the samples of a hwpmc log were taken. With neither -o nor -f,\n"
		    "list the top functions.\n",
		.examples =
		    "  pmcgraph run.pmclog\n"
		    "  pmcgraph run.pmclog -o run.svg\n"
		    "  pmcgraph router.pmclog.xz -r router-files -o router.svg\n"
		    "  pmcgraph run.pmclog -k kernel.old -e 0x6a -f folded | grep pf_test\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES |
		    OPTIONS_PROFILE,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
