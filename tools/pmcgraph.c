/* pmcgraph: where a log's samples were taken, as a flame graph or as text. */
#include <stdio.h>
#include <string.h>

#include "cli/command.h"
#include "cli/events.h"
#include "cli/images.h"
#include "cli/message.h"
#include "cli/output.h"
#include "cli/packer.h"
#include "cli/selectors.h"
#include "cli/summary.h"
#include "cli/warnings.h"
#include "formats/formats.h"

/* The extension before that of any compression, or else a flame graph's. */
static const char *
extension_of(const char *path, char *extension, size_t size)
{
	const char *name = base_name(path), *end = name + packer_stem(name);
	const char *start = end;

	while (start > name && start[-1] != '.')
		start--;
	snprintf(extension, size, "%.*s", (int)(end - start), start);
	return (start == name ? "svg" : extension);
}

static int
choose_format(const struct options *options, const struct format **format)
{
	const char *word = options->format;
	char extension[32];

	if (word == NULL)
		word = options->output == NULL ?
		    "top" :
		    extension_of(options->output, extension, sizeof(extension));
	*format = format_called(word);
	if (*format != NULL && (*format)->extension != NULL)
		return (EX_OK);
	if (options->format != NULL)
		return (fail_usage("unknown format '%s'", word));
	return (fail_usage(
	    "%s: no format has this extension; use .svg, or -f FORMAT",
	    options->output));
}

static int
draw(const struct input *input, struct pmcimage_set *images,
    const struct selection *selection, const struct format *format,
    const struct options *options)
{
	struct style style = { base_name(input->title), options->rows };
	struct profile_task task = { input->log, images, NULL, selection,
		options->names, options->jobs };
	struct pmclog_error error;
	struct profile profile;
	struct output output;
	int status = events_choose(input, selection, options, &task.event);

	if (status == EX_OK)
		status = output_open(&output, options->output, input);
	if (status != EX_OK)
		return (status);
	error = profile_build(&profile, &task);
	if (error.fault == PMCLOG_FAULT_NONE)
		format->write(&output.text, &profile, &style);
	status = output_conclude(&output, input, &error);
	if (status == EX_OK)
		warnings_print(&profile.review, images, options->quiet);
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
	struct selection selection;
	struct input input;
	int status = input_open(&input, log, options), flaws;

	if (status != EX_OK)
		return (status);
	flaws = input_report_flaws(&input);
	input_report_gaps(&input, options->quiet);
	status = selectors_apply(&selection, &input, options);
	if (status == EX_OK)
		status = draw(&input, images, &selection, format, options);
	selection_release(&selection);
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
		    "  pmcgraph run.pmclog -r kernel.txz -r kernel-dbg.txz --lines\n"
		    "  pmcgraph run.pmclog --process nginx --from 2s --to 5s -o nginx.svg\n"
		    "  pmcgraph run.pmclog -k kernel.old -e 0x6a -f folded | grep pf_test\n",
		.option_groups = OPTIONS_COMMON | OPTIONS_IMAGES |
		    OPTIONS_PROFILE | OPTIONS_SELECTORS,
		.run = run,
	};

	return (command_main(&command, argc, argv));
}
