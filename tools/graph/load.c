/* A log is closed once it is counted, unless the view must read it again. */
#include "compat/host.h"
#include "libpmclog/support/array.h"
#include "libpmclog/support/path.h"
#include "tools/cli/message.h"
#include "tools/cli/progress.h"
#include "tools/command/images.h"
#include "tools/command/selectors.h"
#include "tools/formats/phrases.h"

#include "load.h"

/* The base's own are tried first. Returns false when memory runs out. */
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
open_images(struct gathering *gathering)
{
	const struct graph_options *graph = gathering->plan->graph;
	struct options base = graph->options;
	size_t own_places = graph->base_roots.count +
	    graph->base_kernel_dirs.count;
	int status = images_open(&gathering->images[0], &graph->options);

	if (status != EX_OK || own_places + graph->base_mapped_paths.count == 0)
		return (status);
	if (graph->base_roots.count > 0)
		base.roots = graph->base_roots;
	/* The new kernel's directory would give the base wrong names. */
	if (own_places > 0)
		base.kernel_dirs = graph->base_kernel_dirs;
	status = join_mapped_paths(&base.mapped_paths, graph) ?
	    images_open_as(&gathering->images[1], &base, "--base-root",
		"--base-kernel-dir") :
	    fail_memory();
	free(base.mapped_paths.all);
	return (status);
}

/* The number of an event is a place in the table of one release for one CPU. */
static void
check_machine(struct gathering *gathering, const struct reading *reading)
{
	const struct pmclog_part *first = &gathering->first, *part;
	const struct pmclog_event *event;
	bool differs = false;

	if (gathering->report.sides[0].logs == 0)
		gathering->first = *pmclog_file_part(reading->input.log, 0);
	for (size_t i = 0;
	     (part = pmclog_file_part(reading->input.log, i)) != NULL; i++)
		differs |= part->cputype != first->cputype ||
		    part->version != first->version ||
		    strcmp(part->cpuid, first->cpuid) != 0;
	if (!differs)
		return;
	for (size_t i = 0;
	     (event = pmclog_file_event(reading->input.log, i)) != NULL; i++)
		if (reading->series[i] != NO_SERIES && !event->named)
			warning(
			    "%s: is from a different CPU or release than the first "
			    "log, so its event %s may not be the same event",
			    reading->input.name, event->name);
}

static struct pmcimage_set *
images_for(const struct gathering *gathering, const struct reading *reading)
{
	struct pmcimage_set *images = gathering->images[reading->is_base];

	return (images != NULL ? images : gathering->images[0]);
}

static int
find_batches(struct gathering *gathering, const struct reading *reading,
    struct batch_rules *rules)
{
	const struct plan *plan = gathering->plan;
	const struct words *files = reading->is_base ? &plan->graph->bases :
						       &plan->options->operands;
	struct pmclog_error error;

	if (plan->pairing != PAIRING_BASE)
		return (EX_OK);
	error = batches_add(&gathering->report.sides[reading->is_base].batches,
	    rules,
	    &(struct batch_task){ .log = reading->input.log,
		.series = reading->series,
		.selection = &reading->selection,
		.is_only_file = files->count == 1,
		.jobs = plan->options->jobs });
	return (input_fail(&reading->input, &error));
}

static int
count(struct gathering *gathering, const struct reading *reading,
    const struct batch_rules *batches)
{
	const struct plan *plan = gathering->plan;
	struct profile profile;
	struct pmclog_error error = profile_build(&profile,
	    &(struct profile_task){ .log = reading->input.log,
		.images = reading->input.images,
		.series = reading->series,
		.selection = &reading->selection,
		.names = plan->view.names,
		.jobs = plan->options->jobs,
		.keeps_resolver = (plan->format->traits & NEEDS_REPLAY) != 0,
		.label_mask = plan->view.label_mask,
		.batches = batches,
		.meter = progress_start(reading->input.name) });
	bool is_empty = profile.samples == 0;

	if (error.fault == PMCLOG_FAULT_NONE)
		error = report_add(&gathering->report, &profile,
		    pmclog_file_parts(reading->input.log), reading->is_base);
	else
		profile_release(&profile);
	progress_stop();
	if (error.fault == PMCLOG_FAULT_NONE && is_empty &&
	    plan->options->operands.count > 1 && !plan->options->quiet)
		note("%s: has no samples to show", reading->input.name);
	return (input_fail(&reading->input, &error));
}

/* A damaged log is shown all the same, and then gives its status. */
static int
take(struct gathering *gathering, struct reading *reading)
{
	const struct options *options = gathering->plan->options;
	struct batch_rules batches = { 0 };
	int flaws = input_report_flaws(&reading->input), status;

	if (gathering->flaws == EX_OK)
		gathering->flaws = flaws;
	if ((status = input_use_images(&reading->input,
		 images_for(gathering, reading))) != EX_OK ||
	    (status = series_share_names(reading, &gathering->report)) != EX_OK)
		return (status);
	input_report_gaps(&reading->input, options->quiet);
	if ((status = selectors_apply(&reading->selection, &reading->input,
		 options)) != EX_OK ||
	    (status = series_assign(reading, &gathering->report,
		 gathering->plan)) != EX_OK)
		return (status);
	check_machine(gathering, reading);
	if ((status = find_batches(gathering, reading, &batches)) == EX_OK)
		status = count(gathering, reading, &batches);
	free(batches.of_part);
	return (status);
}

static void
reading_free(struct reading *reading)
{
	free(reading->series);
	selection_release(&reading->selection);
	input_close(&reading->input);
	free(reading);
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
read_log(struct gathering *gathering, const struct words *logs, size_t index,
    bool is_base)
{
	struct reading **kept = array_room(gathering->kept,
	    gathering->kept_count, sizeof(struct reading *));
	struct reading *reading;
	int status;

	if (kept == NULL)
		return (fail_memory());
	gathering->kept = kept;
	if ((reading = calloc(1, sizeof(*reading))) == NULL)
		return (fail_memory());
	reading->is_base = is_base;
	if ((status = input_open(&reading->input, logs->all[index],
		 gathering->plan->options)) != EX_OK) {
		free(reading);
		return (status);
	}
	if (index == 0)
		put_title(&gathering->titles[is_base], &reading->input,
		    logs->count);
	status = take(gathering, reading);
	if (gathering->report.replayable_count > gathering->kept_count)
		kept[gathering->kept_count++] = reading;
	else
		reading_free(reading);
	return (status);
}

static int
read_logs(struct gathering *gathering, const struct words *logs, bool is_base)
{
	int status = EX_OK;

	for (size_t i = 0; status == EX_OK && i < logs->count; i++)
		status = read_log(gathering, logs, i, is_base);
	if (status == EX_OK && gathering->report.series_count == 0)
		return (fail(EX_DATAERR,
		    "none of the logs has samples to show"));
	return (status);
}

/* Reports an error of all logs together, if it is one. */
static int
gathering_fail(const struct gathering *gathering,
    const struct pmclog_error *error)
{
	const struct words *logs = &gathering->plan->options->operands;

	return (input_fail(&(struct input){ .name = logs->count == 1 ?
				   logs->all[0] :
				   "the logs" },
	    error));
}

int
gather(struct gathering *gathering, const struct plan *plan)
{
	struct pmclog_error error;
	int status;

	*gathering = (struct gathering){ .plan = plan,
		.report = { .pairing = plan->pairing,
		    .selectors = plan->selectors },
		.titles = { { .fd = OUTBUF_IN_MEMORY },
		    { .fd = OUTBUF_IN_MEMORY } } };
	host_allow_many_files(); /* each archive keeps one for its images */
	if ((status = open_images(gathering)) != EX_OK ||
	    (status = read_logs(gathering, &plan->options->operands, false)) !=
		EX_OK ||
	    (status = read_logs(gathering, &plan->graph->bases, true)) != EX_OK)
		return (status);
	meter_begin(progress_start("all samples"), "arranging", 0);
	error = report_finish(&gathering->report, &plan->shape);
	progress_stop();
	return (gathering_fail(gathering, &error));
}

void
gathering_release(struct gathering *gathering)
{
	report_release(&gathering->report);
	for (size_t i = 0; i < gathering->kept_count; i++)
		reading_free(gathering->kept[i]);
	free(gathering->kept);
	for (size_t i = 0; i < nitems(gathering->images); i++) {
		pmcimage_set_free(gathering->images[i]);
		free(gathering->titles[i].bytes);
	}
}
