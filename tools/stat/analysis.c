/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a request into images, a selection and a style, and keeps the books. */
#include <stdlib.h>

#include "libpmclog/support/error.h"
#include "tools/cli/message.h"
#include "tools/command/images.h"
#include "tools/command/selectors.h"
#include "tools/command/summary.h"
#include "tools/command/warnings.h"
#include "tools/formats/phrases.h"

#include "analysis.h"

/* This many frames give enough return addresses to show a stale build. */
#define DEPTH_MIN 3

static unsigned
outputs_of(const struct stat_request *request)
{
	const char *const *paths = request->paths;

	return ((request->top || paths[PRODUCT_GRAPH] ? STAT_GRAPH : 0) |
	    (paths[PRODUCT_CALLTREE] ? STAT_CALLTREE : 0) |
	    (request->gmon ? STAT_GMON : 0) |
	    (paths[PRODUCT_PCS] ? STAT_PCS : 0));
}

int
analysis_start(struct analysis *analysis, const struct stat_request *request)
{
	const struct options *options = &request->options;

	*analysis = (struct analysis){ .request = request,
		.stat = { .depth = request->depth,
		    .leaf_addresses = request->leaf_addresses,
		    .leaf_offsets = request->leaf_offsets,
		    .conversion = &analysis->conversion,
		    .outputs = outputs_of(request),
		    .shows_zeros = request->verbosity > 1,
		    .skips_links = request->tuning.skips_links,
		    .full_names = request->full_names,
		    .threshold = request->tuning.threshold } };
	if (!request_analyzes(request))
		return (images_open_roots(&analysis->images, options));
	analysis->selection.cpus = options->cpus;
	analysis->selection.tids = options->tids;
	return (images_open(&analysis->images, options));
}

/* A key can switch the live view to whole chains. */
static uint32_t
depth_for(const struct analysis *analysis)
{
	const struct stat_request *request = analysis->request;
	bool has_trees = (analysis->stat.outputs & (STAT_GRAPH | STAT_GMON)) !=
	    0;

	if (analysis->is_live || request->paths[PRODUCT_CALLTREE] != NULL)
		return (0);
	return (has_trees && request->depth > DEPTH_MIN ? request->depth :
							  DEPTH_MIN);
}

static bool
shows_addresses(const struct analysis *analysis)
{
	const struct stat_style *stat = &analysis->stat;

	return (analysis->is_live || stat->leaf_addresses ||
	    stat->leaf_offsets ||
	    (stat->outputs & (STAT_CALLTREE | STAT_GMON)) != 0);
}

struct pmclog_error
analysis_profile(struct analysis *analysis, struct profile *profile,
    uint64_t offset)
{
	const struct stat_request *request = analysis->request;
	const struct pmclog_file *log = analysis->input.log;
	struct pmclog_error error = profile_build(profile,
	    &(struct profile_options){ .log = log,
		.images = analysis->images,
		.series = NULL,
		.selection = &analysis->selection,
		.names = { .by_symbol = true,
		    .leaf_addresses = shows_addresses(analysis) },
		.jobs = request->options.jobs,
		.depth = depth_for(analysis),
		.keeps_resolver = true });

	if (is_error(error))
		return (error);
	conversion_stats_add_samples(&analysis->conversion, profile);
	image_list_release(&analysis->image_list);
	if (!image_list_build(&analysis->image_list, analysis->images) ||
	    !conversion_stats_add_execs(&analysis->conversion, log, offset,
		&analysis->image_list) ||
	    !capture_add(&analysis->capture, &profile->capture) ||
	    !sampled_images_add(&analysis->sampled, &profile->sampled))
		error.fault = PMCLOG_FAULT_MEMORY;
	return (error);
}

void
analysis_report_gaps(const struct analysis *analysis)
{
	const struct options *options = &analysis->request->options;

	input_report_gaps(&analysis->input, options->quiet);
	if (request_analyzes(analysis->request))
		selectors_note_threads(&analysis->input, options);
}

static void
report_file(const struct pmcimage_info *image)
{
	struct outbuf cause = { .fd = OUTBUF_IN_MEMORY };

	if (image->status == PMCIMAGE_NOT_FOUND) {
		warning("Cannot open \"%s\".",
		    image->sought[0] != NULL ? image->sought[0] : image->path);
		return;
	}
	describe_absence(&cause, DIALECT_RAW, image);
	warning("Cannot open \"%s\": %s.", image->path, message_text(&cause));
	free(cause.bytes);
}

void
analysis_report_files(struct analysis *analysis)
{
	const struct sampled_images *sampled = &analysis->sampled;

	for (size_t i = 0; i < sampled->count; i++) {
		const struct pmcimage_info *image =
		    pmcimage_info_of(sampled->all[i].image);

		if (image->status != PMCIMAGE_FOUND &&
		    sampled_images_is_first_copy(sampled, i) &&
		    !sampled_images_has_copy(&analysis->reported, image))
			report_file(image);
	}
	if (!sampled_images_add(&analysis->reported, sampled))
		fail_memory();
}

void
analysis_report(struct analysis *analysis)
{
	bool quiet = analysis->request->options.quiet;
	struct problems problems = { .all = NULL };

	analysis_report_files(analysis);
	warnings_print(&analysis->sampled, analysis->images, quiet);
	if (!problems_add_capture(&problems, &analysis->capture))
		fail_memory();
	summary_print_problems(&problems, "", quiet);
	problems_release(&problems);
}

void
analysis_release(struct analysis *analysis)
{
	image_list_release(&analysis->image_list);
	free(analysis->sampled.all);
	free(analysis->reported.all);
	capture_release(&analysis->capture);
	pmcimage_set_free(analysis->images);
}
