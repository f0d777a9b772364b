/* SPDX-License-Identifier: BSD-2-Clause */
/* Opens pmcgraph's output, and has the format write the report to it. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <strings.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/cli/progress.h"
#include "tools/command/output.h"
#include "tools/command/packer.h"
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

static void
show(struct outbuf *out, const struct pipeline *pipeline, struct view view)
{
	const struct report *report = &pipeline->report;
	struct short_names names = { 0 };

	view.short_names = &names;
	if ((pipeline->format->traits & SHORTENS) == 0 ||
	    short_names_build(&names, &report->profile.frames, false))
		pipeline->format->show(out, report, &view);
	else
		outbuf_fail(out, ENOMEM);
	short_names_release(&names);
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
