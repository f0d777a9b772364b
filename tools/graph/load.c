/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts the logs one at a time. Each is then closed, unless it is replayed. */
#include <math.h>

#include "compat/host.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/error.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"
#include "tools/cli/progress.h"
#include "tools/command/images.h"
#include "tools/command/selectors.h"
#include "tools/formats/phrases.h"

#include "pipeline.h"

/* As many as a table has rows by default. */
#define DEFAULT_SLICES_MAX 20

/* The base's own are tried first. Returns false if out of memory. */
static bool
join_mapped_paths(struct words *joined, const struct graph_options *graph)
{
	const struct words *lists[] = { &graph->base_mapped_paths,
		&graph->options.mapped_paths };

	*joined = (struct words){ 0 };
	for (size_t i = 0; i < nitems(lists); i++)
		for (size_t j = 0; j < lists[i]->count; j++)
			if (!ARRAY_ADD(joined->all, joined->count,
				&lists[i]->all[j]))
				return (false);
	return (true);
}

static int
open_images(struct pipeline *pipeline)
{
	const struct graph_options *graph = pipeline->graph;
	struct options base = graph->options;
	size_t own_places = graph->base_roots.count +
	    graph->base_kernel_dirs.count;
	int status = images_open(&pipeline->images[0], &graph->options);

	if (status != EX_OK || own_places + graph->base_mapped_paths.count == 0)
		return (status);
	if (graph->base_roots.count > 0)
		base.roots = graph->base_roots;
	/* The new kernel's directory would give the base wrong names. */
	if (own_places > 0)
		base.kernel_dirs = graph->base_kernel_dirs;
	status = join_mapped_paths(&base.mapped_paths, graph) ?
	    images_open_as(&pipeline->images[1], &base, "--base-root",
		"--base-kernel-dir") :
	    fail_memory();
	free(base.mapped_paths.all);
	return (status);
}

/* The number of an event is a place in the table of one release for one CPU. */
static void
check_machine(struct pipeline *pipeline, const struct graph_log *log)
{
	const struct pmclog_part *first = &pipeline->first, *part;
	const struct pmclog_event *event;
	bool differs = false;

	if (pipeline->report.sides[0].logs == 0)
		pipeline->first = *pmclog_file_part(log->input.log, 0);
	for (size_t i = 0; (part = pmclog_file_part(log->input.log, i)) != NULL;
	     i++)
		differs |= part->cputype != first->cputype ||
		    part->version != first->version ||
		    strcmp(part->cpuid, first->cpuid) != 0;
	if (!differs)
		return;
	for (size_t i = 0;
	     (event = pmclog_file_event(log->input.log, i)) != NULL; i++)
		if (log->series[i] != NO_SERIES && !event->named)
			warning(
			    "%s: is from a different CPU or release than the first "
			    "log, so its event %s may not be the same event",
			    log->input.name, event->name);
}

static struct pmcimage_set *
images_for(const struct pipeline *pipeline, const struct graph_log *log)
{
	struct pmcimage_set *images = pipeline->images[log->is_base];

	return (images != NULL ? images : pipeline->images[0]);
}

static int
find_batches(struct pipeline *pipeline, struct graph_log *log)
{
	const struct words *files = log->is_base ? base_logs(pipeline->graph) :
						   &pipeline->options->operands;
	struct pmclog_error error;

	if (pipeline->report_options.pairing != PAIRING_BASE)
		return (EX_OK);
	error = batches_add(&pipeline->report.sides[log->is_base].batches,
	    &log->batches,
	    &(struct batch_options){ .log = log->input.log,
		.series = log->series,
		.selection = &log->selection,
		.is_only_file = files->count == 1,
		.jobs = pipeline->options->jobs });
	return (input_fail(&log->input, &error));
}

static int
count_log(struct pipeline *pipeline, const struct graph_log *log)
{
	struct profile profile;
	struct pmclog_error error = profile_build(&profile,
	    &(struct profile_options){ .log = log->input.log,
		.images = log->input.images,
		.series = log->series,
		.selection = &log->selection,
		.names = pipeline->view.names,
		.jobs = pipeline->options->jobs,
		.keeps_resolver = (pipeline->format->traits & NEEDS_REPLAY) !=
		    0,
		.groups_last = (pipeline->format->traits &
				   (NEEDS_LABELS | NEEDS_REPLAY)) != 0,
		.label_mask = pipeline->view.label_mask,
		.batches = &log->batches,
		.step = pipeline->report_options.step,
		.meter = progress_start(log->input.name) });
	bool is_empty = profile.samples == 0;

	if (!is_error(error))
		error = report_add(&pipeline->report, &profile,
		    pmclog_file_parts(log->input.log), log->is_base);
	else
		profile_release(&profile);
	progress_stop();
	if (!is_error(error) && is_empty &&
	    pipeline->options->operands.count > 1 && !pipeline->options->quiet)
		note("%s: has no samples to show", log->input.name);
	return (input_fail(&log->input, &error));
}

/* The shortest of 1, 2, 5, 10... that gives the first log few enough slices. */
static int
choose_step(struct pipeline *pipeline, const struct graph_log *log)
{
	uint64_t *step = &pipeline->report_options.step;
	struct pmclog_error error;
	struct extent extent;

	if (*step != 0 || (pipeline->view.label_mask & BY_SLICE) == 0)
		return (EX_OK);
	error = extent_find(&extent, log->input.log, &log->selection,
	    pipeline->options->jobs);
	*step = 1;
	for (int i = 0; !is_error(error) && *step < UINT64_MAX / 5 &&
	     floor(extent.to * 1e9 / (double)*step) -
		     floor(extent.from * 1e9 / (double)*step) >=
		 DEFAULT_SLICES_MAX;
	     i++)
		*step = i % 3 == 1 ? *step / 2 * 5 : *step * 2;
	return (input_fail(&log->input, &error));
}

static int
select_samples(struct graph_log *log, const struct graph_options *graph)
{
	struct options options = graph->options;

	if (log->is_base && base_has_own_span(graph)) {
		options.from = graph->base_from;
		options.to = graph->base_to;
	}
	return (selectors_apply(&log->selection, &log->input, &options));
}

/* A damaged log is shown all the same, and then gives its status. */
static int
load_log(struct pipeline *pipeline, struct graph_log *log)
{
	const struct options *options = pipeline->options;
	int flaws = input_report_flaws(&log->input), status;

	if (pipeline->flaws == EX_OK)
		pipeline->flaws = flaws;
	if ((status = input_use_images(&log->input,
		 images_for(pipeline, log))) != EX_OK ||
	    (status = series_share_names(log, &pipeline->report)) != EX_OK)
		return (status);
	input_report_gaps(&log->input, options->quiet);
	if ((status = select_samples(log, pipeline->graph)) != EX_OK ||
	    (status = series_assign(log, pipeline)) != EX_OK ||
	    (status = choose_step(pipeline, log)) != EX_OK)
		return (status);
	check_machine(pipeline, log);
	if ((status = find_batches(pipeline, log)) != EX_OK)
		return (status);
	return (count_log(pipeline, log));
}

static void
graph_log_free(struct graph_log *log)
{
	free(log->series);
	free(log->batches.of_part);
	selection_release(&log->selection);
	input_close(&log->input);
	free(log);
}

static void
put_title(struct outbuf *title, const struct input *input, size_t logs)
{
	outbuf_puts(title, path_name(input->title));
	if (logs > 1)
		outbuf_printf(title, " and %zu more log%s", logs - 1,
		    plural(logs - 1));
}

static int
read_log(struct pipeline *pipeline, const struct words *logs, size_t index,
    bool is_base)
{
	struct graph_log **kept = array_room(pipeline->kept,
	    pipeline->kept_count, sizeof(struct graph_log *));
	struct graph_log *log;
	int status;

	if (kept == NULL)
		return (fail_memory());
	pipeline->kept = kept;
	if ((log = calloc(1, sizeof(*log))) == NULL)
		return (fail_memory());
	log->is_base = is_base;
	if ((status = input_open(&log->input, logs->all[index],
		 pipeline->options)) != EX_OK) {
		free(log);
		return (status);
	}
	if (index == 0)
		put_title(&pipeline->titles[is_base], &log->input, logs->count);
	status = load_log(pipeline, log);
	if (pipeline->report.replayable_count > pipeline->kept_count)
		kept[pipeline->kept_count++] = log;
	else
		graph_log_free(log);
	return (status);
}

static int
read_logs(struct pipeline *pipeline, const struct words *logs, bool is_base)
{
	int status = EX_OK;

	for (size_t i = 0; status == EX_OK && i < logs->count; i++)
		status = read_log(pipeline, logs, i, is_base);
	if (status == EX_OK && pipeline->report.series_count == 0)
		return (fail(EX_DATAERR,
		    "none of the logs has samples to show"));
	return (status);
}

int
pipeline_load(struct pipeline *pipeline)
{
	int status;

	host_allow_many_files(); /* each archive keeps one for its images */
	if ((status = open_images(pipeline)) != EX_OK ||
	    (status = read_logs(pipeline, &pipeline->options->operands,
		 false)) != EX_OK)
		return (status);
	return (read_logs(pipeline, base_logs(pipeline->graph), true));
}

int
pipeline_build_report(struct pipeline *pipeline)
{
	const struct words *logs = &pipeline->options->operands;
	struct input all = { .name = logs->count == 1 ? logs->all[0] :
							"the logs" };
	struct pmclog_error error;

	meter_begin(progress_start("all samples"), "arranging", 0);
	error = report_finish(&pipeline->report);
	progress_stop();
	return (input_fail(&all, &error));
}

void
pipeline_release(struct pipeline *pipeline)
{
	report_release(&pipeline->report);
	stack_filter_release(&pipeline->report_options.filter);
	pattern_release(&pipeline->subject);
	for (size_t i = 0; i < pipeline->kept_count; i++)
		graph_log_free(pipeline->kept[i]);
	free(pipeline->kept);
	for (size_t i = 0; i < nitems(pipeline->images); i++) {
		pmcimage_set_free(pipeline->images[i]);
		free(pipeline->titles[i].bytes);
	}
}
