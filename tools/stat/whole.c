/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes all that a request asks for, from a log that has ended. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/command/images.h"
#include "tools/command/output/output.h"
#include "tools/formats/privacy.h"
#include "tools/formats/records/listing.h"
#include "tools/stat/formats/gmons.h"
#include "tools/stat/live/screen.h"

#include "analysis.h"

static int
make_directory(char *path)
{
	char *slash = strrchr(path, '/');
	int status;

	*slash = '\0';
	status = output_make_directory(path);
	*slash = '/';
	return (status);
}

static int
write_file(const struct analysis *analysis, const struct profile *profile,
    write_function *write, const char *path)
{
	struct output output;
	int status = output_spare(path, &analysis->input);

	if (status != EX_OK ||
	    (status = output_open(&output, path, NULL)) != EX_OK)
		return (status);
	write(&output.out, profile, &analysis->stat);
	return (output_close(&output, true));
}

/* The path is that of the symbols, and is cut to that of the gmon file. */
static int
write_files(const struct analysis *analysis, const struct profile *profile,
    char *path)
{
	const struct stat_request *request = analysis->request;
	int status = make_directory(path);

	if (status == EX_OK && request->gmon_symbols)
		status = write_file(analysis, profile, stat_gmon_symbols_write,
		    path);
	*strrchr(path, '.') = '\0';
	if (status != EX_OK ||
	    (status = write_file(analysis, profile, stat_gmon_write, path)) !=
		EX_OK)
		return (status);
	if (request->verbosity > 0 && gmon_overflows(analysis->stat.gmon))
		warning("profile \"%s\" overflowed.", path);
	if (!request->gmon_symbols && gmon_confuses_gprof(analysis->stat.gmon))
		warning(
		    "profile \"%s\" is for a module with several code "
		    "sections; to get correct names, use --gmon-symbols and "
		    "gprof -S.",
		    path);
	return (EX_OK);
}

static int
check_sizes(const struct gmons *gmons)
{
	for (size_t i = 0; i < gmons->count; i++)
		if (gmon_is_too_large(&gmons->all[i]))
			return (fail(EX_DATAERR,
			    "%s: its code needs a histogram of more than %u GiB, "
			    "which is the limit",
			    gmons->image_list->all[gmons->all[i].image]
				.info->file,
			    (unsigned)(GMON_HISTOGRAM_MAX >> 30)));
	return (EX_OK);
}

/* Writes those of the analysis's style. Returns a sysexits(3) status. */
static int
gmon_files_write(struct analysis *analysis, const struct profile *profile)
{
	const char *directory = analysis->request->gmon_directory;
	const struct gmons *gmons = analysis->stat.gmons;
	int status = check_sizes(gmons);

	privacy_add_images(analysis->images); /* once, not for each file */
	for (size_t i = 0; status == EX_OK && i < gmons->count; i++) {
		const struct gmon *gmon = analysis->stat.gmon = &gmons->all[i];
		file_name event;
		char *path;

		gmon_spell(event, gmon->event);
		if (asprintf(&path, "%s/%s/%s.sym",
			directory == NULL ? "." : directory, event,
			gmons->names[gmon->image]) < 0)
			return (fail_memory());
		status = write_files(analysis, profile, path);
		free(path);
	}
	return (status);
}

/* The records or the top view, the products, the statistics, and -o. */
#define JOBS_MAX (1 + PRODUCT_COUNT + 2)

/* One output. With no function, the file is only created. */
struct job {
	render_function *render;
	write_function *write;
	const char *path;
	bool is_calltree, is_done;
};

struct plan {
	struct job jobs[JOBS_MAX];
	size_t count;
};

/* What goes to standard output goes to the file of -o, if there is one. */
static void
add_job(struct plan *plan, const struct stat_request *request, struct job job,
    const char *path)
{
	if (is_standard_output(path))
		path = request->options.output;
	job.path = path == NULL ? "-" : path;
	plan->jobs[plan->count++] = job;
}

static struct plan
plan_for(const struct stat_request *request)
{
	static const struct job products[PRODUCT_COUNT] = {
		[PRODUCT_MAP] = { .write = stat_map_write },
		[PRODUCT_CALLTREE] = { .is_calltree = true },
		[PRODUCT_GRAPH] = { .write = stat_graph_write },
		[PRODUCT_PCS] = { .render = stat_pcs_render },
		[PRODUCT_CHAINS] = { .render = stat_chains_render },
	};
	bool analyzes = request_analyzes(request);
	struct plan plan = { .count = 0 };

	if (request->top || !analyzes)
		add_job(&plan, request,
		    analyzes ? (struct job){ .write = stat_top_write } :
			       (struct job){ .render = print_render },
		    NULL);
	for (size_t i = 0; i < PRODUCT_COUNT; i++)
		if (request->paths[i] != NULL ||
		    (i == PRODUCT_MAP && request->gmon &&
			request->verbosity > 1))
			add_job(&plan, request, products[i], request->paths[i]);
	if (analyzes && request->verbosity > 0)
		add_job(&plan, request,
		    (struct job){ .write = stat_statistics_write }, NULL);
	if (request->options.output != NULL)
		add_job(&plan, request, (struct job){ 0 }, NULL);
	return (plan);
}

static struct pmclog_error
write_job(struct outbuf *out, struct analysis *analysis,
    const struct profile *profile, const struct job *job)
{
	struct extract extract = extract_of_samples(&analysis->selection);
	struct listing listing = { .out = out,
		.render = job->render,
		.style = { .log = analysis->input.log,
		    .timeline = profile->resolver.timeline,
		    .names = { .lines = true },
		    .for_terminal = isatty(out->fd) },
		.extract = &extract };

	if (job->render != NULL)
		return (listing_in_file_order(&listing,
		    analysis->request->options.jobs));
	if (job->is_calltree)
		return (stat_calltree_replay(out, profile, &analysis->stat));
	if (job->write == stat_top_write)
		screen_print(&(struct screen){ .out = out,
				 .analysis = analysis,
				 .view = job->write },
		    profile);
	else if (job->write != NULL)
		job->write(out, profile, &analysis->stat);
	return (no_error());
}

/* Jobs with one path share the file, in order. */
static int
write_product(struct analysis *analysis, const struct profile *profile,
    struct plan *plan, const char *path)
{
	struct pmclog_error error = no_error();
	int status = images_spare_roots(&analysis->request->options, path);
	struct output output;

	if (status != EX_OK ||
	    (status = output_open(&output, path, &analysis->input)) != EX_OK)
		return (status);
	for (size_t i = 0; i < plan->count; i++) {
		struct job *job = &plan->jobs[i];

		if (strcmp(job->path, path) != 0)
			continue;
		job->is_done = true;
		if (!is_error(error))
			error = write_job(&output.out, analysis, profile, job);
	}
	return (output_conclude(&output, &analysis->input, &error));
}

static int
write_all(struct analysis *analysis, const struct profile *profile)
{
	const struct stat_request *request = analysis->request;
	struct plan plan = plan_for(request);
	struct gmons gmons = { 0 };
	int status = EX_OK;

	if (request->gmon) {
		analysis->stat.gmons = &gmons;
		status = gmons_plan(&gmons, profile, &analysis->image_list,
			     request->depth, request->wide) ?
		    gmon_files_write(analysis, profile) :
		    fail_memory();
	}
	for (size_t i = 0; status == EX_OK && i < plan.count; i++)
		if (!plan.jobs[i].is_done)
			status = write_product(analysis, profile, &plan,
			    plan.jobs[i].path);
	analysis->stat.gmons = NULL;
	gmons_release(&gmons);
	return (status);
}

/* A damaged log gives what it has, and then its status. */
int
analyze_whole(struct analysis *analysis)
{
	bool analyzes = request_analyzes(analysis->request);
	int status, flaws = input_report_flaws(&analysis->input);
	struct profile profile = { 0 };
	struct pmclog_error error;

	if ((status = input_use_images(&analysis->input, analysis->images)) ==
	    EX_OK)
		analysis_report_gaps(analysis);
	if (status == EX_OK && analyzes) {
		error = analysis_profile(analysis, &profile, 0);
		status = input_fail(&analysis->input, &error);
	}
	if (status == EX_OK)
		status = write_all(analysis, &profile);
	if (status == EX_OK && analyzes)
		analysis_report(analysis);
	profile_release(&profile);
	input_close(&analysis->input);
	return (status != EX_OK ? status : flaws);
}
