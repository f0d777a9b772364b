/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens pmcgraph's output, and has the format write the report to it. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/cli/progress.h"
#include "tools/command/output/output.h"
#include "tools/command/output/packer.h"
#include "tools/command/summary.h"
#include "tools/formats/privacy.h"

#include "pipeline.h"

static int
spare_logs(const struct pipeline *pipeline, const struct words *logs)
{
	struct input input;
	int status = EX_OK;

	for (size_t i = 0; status == EX_OK && i < logs->count; i++)
		if ((status = input_name(&input, logs->all[i],
			 pipeline->options)) == EX_OK)
			status = output_spare(pipeline->options->output,
			    &input);
	return (status);
}

int
pipeline_open_output(const struct pipeline *pipeline, struct output *output)
{
	const struct words *directories = &pipeline->graph->source_dirs;
	struct stat directory;
	int status;

	if ((pipeline->format->traits & NEEDS_GZIP) &&
	    output_is_terminal(pipeline->options->output))
		return (fail_usage(
		    "cannot write -f %s to a terminal; name a file with -o FILE",
		    pipeline->format->name));
	for (size_t i = 0; i < directories->count; i++) {
		errno = ENOTDIR;
		if (stat(directories->all[i], &directory) != 0 ||
		    !S_ISDIR(directory.st_mode))
			return (fail(EX_NOINPUT, "--source-dir %s: %s",
			    directories->all[i], strerror(errno)));
	}
	if ((status = spare_logs(pipeline, &pipeline->options->operands)) !=
		EX_OK ||
	    (status = spare_logs(pipeline, &pipeline->graph->bases)) != EX_OK)
		return (status);
	return (output_open(output, pipeline->options->output, NULL));
}

/* Only a name that ends in the format's bare extension asks for plain bytes. */
static void
start_gzip(struct output *output, const struct format *format)
{
	const char *dot = strrchr(output->name, '.');

	if ((format->traits & NEEDS_GZIP) && output->out.write == NULL &&
	    (dot == NULL || strcasecmp(dot + 1, format->extension) != 0))
		outbuf_fail(&output->out, packer_start(&output->out, ".gz"));
}

static const char *
title_of(struct pipeline *pipeline)
{
	struct outbuf *titles = pipeline->titles;

	if (report_has_base(&pipeline->report))
		outbuf_printf(&titles[0], " against %s",
		    message_text(&titles[1]));
	return (message_text(&titles[0]));
}

static int
report_failure(struct format_failure *failure, const struct pipeline *pipeline)
{
	switch (failure->kind) {
	case FAILURE_NO_MATCH:
		if (!pipeline->options->quiet)
			summary_print(&pipeline->report.sides->unresolved, "");
		return (fail(EX_DATAERR,
		    "--%s '%s' matches no sampled function; -f top --rows 0 "
		    "lists all functions",
		    pipeline->format->name, pipeline->subject.text));
	case FAILURE_PROGRAM:
		return (fail(EX_UNAVAILABLE, "%s",
		    message_text(&failure->words)));
	case FAILURE_SCRATCH:
		return (fail(EX_IOERR, "%s", message_text(&failure->words)));
	case FAILURE_LOG:
		return (input_fail(&pipeline->kept[failure->log]->input,
		    &failure->error));
	default:
		return (EX_OK);
	}
}

static void
restrict_output(struct output *output, const struct pipeline *pipeline)
{
	for (size_t i = 0; i < nitems(pipeline->images); i++)
		privacy_add_images(pipeline->images[i]);
	output_restrict(output);
}

/* Whether an option concerns only the output, and not the samples in it. */
static bool
is_about_output(const char *name)
{
	static const char *const names[] = { "output", "format", "title",
		"quiet", "jobs", "rows", "lines", "with-source", "source-dir",
		"fail-above" };

	for (size_t i = 0; i < nitems(names); i++)
		if (strcmp(name, names[i]) == 0)
			return (true);
	return (false);
}

/* Returns an array to free, or NULL. */
static struct view_argument *
list_arguments(const struct options *options, size_t *count)
{
	struct view_argument *all = array_new(options->operands.count +
		options->given_count,
	    sizeof(*all));

	for (size_t i = 0; all != NULL && i < options->operands.count; i++)
		all[(*count)++].value = options->operands.all[i];
	for (size_t i = 0; all != NULL && i < options->given_count; i++)
		if (!is_about_output(options->given[i].row->name))
			all[(*count)++] = (struct view_argument){
				.option = options->given[i].row->name,
				.value = options->given[i].text
			};
	return (all);
}

static void
show(struct outbuf *out, const struct pipeline *pipeline, struct view view)
{
	const struct report *report = &pipeline->report;
	struct view_argument *arguments = list_arguments(pipeline->options,
	    &view.argument_count);
	struct short_names names = { 0 };

	view.arguments = arguments;
	view.short_names = &names;
	if (arguments != NULL &&
	    ((pipeline->format->traits & SHORTENS) == 0 ||
		short_names_build(&names, &report->profile.frames, false)))
		pipeline->format->show(out, report, &view);
	else
		outbuf_fail(out, ENOMEM);
	short_names_release(&names);
	free(arguments);
}

/* A view that can fail halfway is written to memory first. */
int
pipeline_write_report(struct pipeline *pipeline, struct output *output)
{
	struct format_failure failure = { .words = { .fd = OUTBUF_IN_MEMORY } };
	struct outbuf draft = { .fd = OUTBUF_IN_MEMORY };
	struct view view = pipeline->view;
	int status;

	view.failure = &failure;
	/* If it were ignored, dot and objdump would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	if (view.title == NULL)
		view.title = title_of(pipeline);
	if (output->target == NULL) /* others can see it as it grows */
		restrict_output(output, pipeline);
	start_gzip(output, pipeline->format);
	packer_tune(&output->out, view.jobs,
	    (pipeline->format->traits & NEEDS_GZIP) != 0);
	/* Output in a pipe may well end up on the same terminal. */
	if (output->target != NULL)
		meter_begin(progress_start(output->name), "writing", 0);
	show(view.with_code ? &draft : &output->out, pipeline, view);
	progress_stop();
	restrict_output(output, pipeline); /* a view may read more files */
	if ((status = report_failure(&failure, pipeline)) == EX_OK)
		outbuf_move(&output->out, &draft);
	free(draft.bytes);
	free(failure.words.bytes);
	return (status);
}
