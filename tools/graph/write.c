/* The output is opened first, so that a bad one is refused before long work. */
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

#include "diagnostics.h"
#include "write.h"

static int
spare_logs(const struct plan *plan, const struct words *logs)
{
	struct input input;
	int status = EX_OK;

	for (size_t i = 0; status == EX_OK && i < logs->count; i++)
		if ((status = input_name(&input, logs->all[i],
			 plan->options)) == EX_OK)
			status = output_spare(plan->options->output, &input);
	return (status);
}

static int
check_places(const struct plan *plan)
{
	const struct words *directories = &plan->graph->source_dirs;
	struct stat directory;
	int status;

	if ((plan->format->traits & NEEDS_GZIP) &&
	    output_is_terminal(plan->options->output))
		return (fail_usage(
		    "cannot write -f %s to a terminal; name a file with -o FILE",
		    plan->format->name));
	for (size_t i = 0; i < directories->count; i++) {
		errno = ENOTDIR;
		if (stat(directories->all[i], &directory) != 0 ||
		    !S_ISDIR(directory.st_mode))
			return (fail(EX_NOINPUT, "--source-dir %s: %s",
			    directories->all[i], strerror(errno)));
	}
	if ((status = spare_logs(plan, &plan->options->operands)) != EX_OK)
		return (status);
	return (spare_logs(plan, &plan->graph->bases));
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
title_of(struct gathering *gathering)
{
	struct outbuf *titles = gathering->titles;

	if (titles[1].size > 0)
		outbuf_printf(&titles[0], " against %s",
		    outbuf_string(&titles[1]));
	return (outbuf_string(&titles[0]));
}

static int
report_trouble(struct trouble *trouble, const struct gathering *gathering)
{
	const struct plan *plan = gathering->plan;

	switch (trouble->kind) {
	case TROUBLE_NO_MATCH:
		if (!plan->options->quiet)
			summary_print(&gathering->report.sides->unresolved, "");
		return (fail(EX_DATAERR,
		    "--%s '%s' matches no sampled function; -f top --rows 0 "
		    "lists all functions",
		    plan->format->name, plan->subject.text));
	case TROUBLE_PROGRAM:
		return (fail(EX_UNAVAILABLE, "%s",
		    outbuf_string(&trouble->words)));
	case TROUBLE_SCRATCH:
		return (fail(EX_IOERR, "%s", outbuf_string(&trouble->words)));
	case TROUBLE_LOG:
		return (input_fail(&gathering->kept[trouble->log]->input,
		    &trouble->error));
	default:
		return (EX_OK);
	}
}

static void
restrict_output(struct output *output, const struct gathering *gathering)
{
	for (size_t i = 0; i < nitems(gathering->images); i++)
		privacy_add_images(gathering->images[i]);
	output_restrict(output);
}

/* A view that can fail halfway is gathered in memory first. */
static int
show(struct output *output, struct gathering *gathering)
{
	const struct plan *plan = gathering->plan;
	struct trouble trouble = { .words = { .fd = OUTBUF_IN_MEMORY } };
	struct outbuf draft = { .fd = OUTBUF_IN_MEMORY };
	struct view view = plan->view;
	int status;

	view.trouble = &trouble;
	view.jobs = plan->options->jobs;
	if (view.title == NULL)
		view.title = title_of(gathering);
	if (output->target == NULL) /* others can see it as it grows */
		restrict_output(output, gathering);
	start_gzip(output, plan->format);
	/* Output in a pipe may well end up on the same terminal. */
	if (output->target != NULL)
		meter_begin(progress_start(output->name), "writing", 0);
	plan->format->show(view.with_code ? &draft : &output->out,
	    &gathering->report, &view);
	progress_stop();
	restrict_output(output, gathering); /* a view may read more files */
	if ((status = report_trouble(&trouble, gathering)) == EX_OK)
		outbuf_move(&output->out, &draft);
	free(draft.bytes);
	free(trouble.words.bytes);
	return (status);
}

static int
judge(struct gathering *gathering)
{
	struct amount most = gathering->plan->graph->fail_above;
	int status = verdict_on_names(gathering);

	if (status == EX_OK && most.is_given)
		status = verdict_on_changes(&gathering->report, most.value);
	return (gathering->flaws != EX_OK ? gathering->flaws : status);
}

int
present(const struct plan *plan)
{
	struct gathering gathering;
	struct output output;
	int status = check_places(plan), closing;

	if (status != EX_OK ||
	    (status = output_open(&output, plan->options->output, NULL)) !=
		EX_OK)
		return (status);
	/* If it were ignored, dot and objdump would leave no status. */
	signal(SIGCHLD, SIG_DFL);
	if ((status = gather(&gathering, plan)) == EX_OK &&
	    (status = verdict_on_samples(&gathering)) == EX_OK)
		status = show(&output, &gathering);
	closing = output_close(&output, status == EX_OK);
	if (status == EX_OK)
		status = closing != EX_OK ? closing : judge(&gathering);
	gathering_release(&gathering);
	return (status);
}
