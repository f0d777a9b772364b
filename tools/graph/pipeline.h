/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The stages of pmcgraph, in order. Each returns a sysexits(3) status, and has
 * printed the error if there is one.
 */
#pragma once

#include "tools/cli/values.h"
#include "tools/command/input.h"
#include "tools/command/output/output.h"
#include "tools/formats/formats.h"

/* The command line. What was not given is zero. */
struct graph_options {
	struct options options;
	const char *callers, *annotate, *title;
	struct words by, splits, labels, source_dirs;
	double step;
	bool reverse, with_code, with_source, full_names;
	unsigned width, nodes;
	struct amount min_width, threshold;

	const char *focus, *ignore, *hide;
	bool no_idle, hide_kernel, hide_user;

	struct words bases, base_roots, base_kernel_dirs, base_mapped_paths;
	struct offset_in_time base_from, base_to;
	const char *measure;
	struct amount fail_above;
	const char *ratio;
};

extern const struct option_row graph_option_rows[];
extern const char *const graph_option_headings[];

static inline bool
base_has_own_span(const struct graph_options *graph)
{
	return (graph->base_from.text != NULL || graph->base_to.text != NULL);
}

/* A base that has only a span of time is that span of the same logs. */
static inline const struct words *
base_logs(const struct graph_options *graph)
{
	return (graph->bases.count == 0 && base_has_own_span(graph) ?
		&graph->options.operands :
		&graph->bases);
}

/* Frees all but graph->options. */
void graph_options_release(struct graph_options *graph);

/* A log while it is read. */
struct graph_log {
	struct input input;
	struct selection selection;
	struct batch_rules batches;
	bool is_base;
	uint32_t *series; /* an event's index -> its series, or NO_SERIES */
};

/* All that the stages share. It points into itself. */
struct pipeline {
	const struct graph_options *graph;
	const struct options *options; /* &graph->options */

	/* Set by pipeline_configure(). */
	const struct format *format;
	struct report_options report_options;
	struct pattern subject; /* of --callers or --annotate */
	struct view view;

	/* Set by pipeline_load(). */
	struct report report;
	struct pmcimage_set *images[2]; /* the base's only if it has its own */
	struct graph_log **kept;	/* one for each of report.replayable */
	size_t kept_count;
	struct outbuf titles[2];  /* of the logs, and of the base */
	struct pmclog_part first; /* of the first log; its pointers are stale */
	int flaws;		  /* the status of the first damaged log */
};

/* Checks the options against each other. Release `pipeline` in any case. */
int pipeline_configure(struct pipeline *pipeline,
    const struct graph_options *graph);

/* This comes early, so that a bad output is refused before any long work. */
int pipeline_open_output(const struct pipeline *pipeline,
    struct output *output);

/* Counts each log into a profile, and adds that to the report. */
int pipeline_load(struct pipeline *pipeline);

/* Sums, filters and arranges the profiles. */
int pipeline_build_report(struct pipeline *pipeline);

/* Fails if the selectors and filters have left too little to show. */
int pipeline_check_samples(const struct pipeline *pipeline);

int pipeline_write_report(struct pipeline *pipeline, struct output *output);

/* Prints the warnings and the summary, and applies --fail-above. */
int pipeline_diagnose(struct pipeline *pipeline);

void pipeline_release(struct pipeline *pipeline);

/* These two are steps of pipeline_load(), in series.c. */

/*
 * Gives an event of `log` the name that it has in the earlier logs, where they
 * have the same number for it and one has no certain name.
 */
int series_share_names(struct graph_log *log, struct report *report);

/* Sets log->series, and adds new series. Events are matched by name. */
int series_assign(struct graph_log *log, struct pipeline *pipeline);
