/* Writes all that a request asks for, from a log that has ended. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/cli/message.h"
#include "tools/command/images.h"
#include "tools/command/output.h"
#include "tools/formats/records/listing.h"

#include "gmonfiles.h"
#include "tools/stat/live/screen.h"

/* The records or the top view, the products, the statistics, and -o. */
#define JOBS_MAX (1 + PRODUCT_COUNT + 2)

/* A format, and where it goes. With none, it only has the file made. */
struct job {
	const struct format *format;
	const char *path;
	bool is_done;
};

struct plan {
	struct job jobs[JOBS_MAX];
	size_t count;
};

/* What goes to standard output goes to the file of -o, if there is one. */
static void
add_job(struct plan *plan, const struct request *request, const char *format,
    const char *path)
{
	struct job *job = &plan->jobs[plan->count++];

	if (is_standard_output(path))
		path = request->options.output;
	job->format = format == NULL ? NULL : format_called(format);
	job->path = path == NULL ? "-" : path;
}

static struct plan
plan_for(const struct request *request)
{
	static const char *const names[PRODUCT_COUNT] = {
		[PRODUCT_MAP] = "stat-map",
		[PRODUCT_CALLTREE] = "stat-calltree",
		[PRODUCT_GRAPH] = "stat-graph",
		[PRODUCT_PCS] = "stat-pcs",
		[PRODUCT_CHAINS] = "stat-chains",
	};
	bool analyzes = request_analyzes(request);
	struct plan plan = { .count = 0 };

	if (request->top || !analyzes)
		add_job(&plan, request, analyzes ? "stat-top" : "print", NULL);
	for (size_t i = 0; i < PRODUCT_COUNT; i++)
		if (request->paths[i] != NULL ||
		    (i == PRODUCT_MAP && request->gmon &&
			request->verbosity > 1))
			add_job(&plan, request, names[i], request->paths[i]);
	if (analyzes && request->verbosity > 0)
		add_job(&plan, request, "stat-statistics", NULL);
	if (request->options.output != NULL)
		add_job(&plan, request, NULL, NULL);
	return (plan);
}

static struct pmclog_error
write_format(struct outbuf *text, struct analysis *analysis,
    const struct profile *profile, const struct format *format)
{
	struct extract extract = extract_of_samples(&analysis->selection);
	struct listing listing = { .out = text,
		.format = format,
		.style = analysis->style,
		.extract = &extract };

	listing.style.for_terminal = isatty(text->fd);
	listing.style.log = analysis->input.log;
	listing.style.timeline = profile->resolver.timeline;
	if (format->render != NULL)
		return (listing_in_file_order(&listing,
		    analysis->request->options.jobs));
	if (format->replay != NULL)
		return (format->replay(text, profile, &analysis->style));
	if (format->write == stat_top_write)
		screen_print(&(struct screen){ .out = text,
				 .analysis = analysis,
				 .view = format },
		    profile);
	else
		format->write(text, profile, &analysis->style);
	return ((struct pmclog_error){ .fault = PMCLOG_FAULT_NONE });
}

/* Jobs with one path share the file, in order. */
static int
write_file(struct analysis *analysis, const struct profile *profile,
    struct plan *plan, const char *path)
{
	struct pmclog_error error = { .fault = PMCLOG_FAULT_NONE };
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
		if (error.fault == PMCLOG_FAULT_NONE && job->format != NULL)
			error = write_format(&output.out, analysis, profile,
			    job->format);
	}
	return (output_conclude(&output, &analysis->input, &error));
}

static int
write_all(struct analysis *analysis, const struct profile *profile)
{
	const struct request *request = analysis->request;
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
			status = write_file(analysis, profile, &plan,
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

	if ((status = input_use_images(&analysis->input, analysis->images)) !=
	    EX_OK)
		return (status);
	analysis_report_gaps(analysis);
	if (analyzes) {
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
