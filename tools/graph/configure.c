/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks pmcgraph's options, and turns them into a format, report options and a
 * view.
 */
#include <math.h>
#include <stdio.h>
#include <strings.h>

#include "libpmclog/support/path.h"
#include "tools/cli/message.h"
#include "tools/cli/terminal.h"
#include "tools/command/output/packer.h"
#include "tools/report/tracks.h"

#include "pipeline.h"

/* By the extension before that of any compression. */
static const struct format *
format_of_file(const char *path, const char *if_bare)
{
	const char *name = path_name(path), *end = name + packer_stem(name);
	const char *start = end;
	char extension[32];

	while (start > name && start[-1] != '.')
		start--;
	snprintf(extension, sizeof(extension), "%.*s", (int)(end - start),
	    start);
	return (start == name ? format_called(if_bare) : format_for(extension));
}

static const struct format *
format_by_word(const char *word)
{
	const struct format *format = format_called(word);

	return (format != NULL && format->summary != NULL ? format :
							    format_for(word));
}

static bool
is_called(const struct format *format, const char *name)
{
	return (format != NULL && strcmp(format->name, name) == 0);
}

/* Both are text, so a format or a file for text will do. */
static const struct format *
format_for_subject(const struct graph_options *graph,
    const struct format *asked)
{
	const char *name = graph->callers != NULL ? "callers" : "annotate";

	if (graph->callers != NULL && graph->annotate != NULL)
		fail_usage("--callers and --annotate cannot be used together");
	else if (asked != NULL && !is_called(asked, "top") &&
	    !is_called(asked, "tree"))
		fail_usage("--%s writes only text, not the format %s; for that "
			   "format, try --focus",
		    name, asked->name);
	else
		return (format_called(name));
	return (NULL);
}

static const struct format *
format_asked(const struct graph_options *graph)
{
	bool has_subject = graph->callers != NULL || graph->annotate != NULL;
	const char *word = graph->options.format, *path = graph->options.output;
	const struct format *of_file = path == NULL ?
	    format_called("top") :
	    format_of_file(path,
		has_subject || graph->by.count > 0 ? "top" : "flame");
	const struct format *format = word == NULL ? of_file :
						     format_by_word(word);

	if (format == NULL && word != NULL)
		fail_usage("unknown format '%s'", word);
	else if (has_subject)
		return (format_for_subject(graph, format));
	else if (format == NULL)
		fail_usage(
		    "%s: unknown file extension; use .html or .svg, or choose a format "
		    "with -f FORMAT",
		    path);
	return (is_called(format, "graph") && is_called(of_file, "dot") ?
		of_file :
		format);
}

static void
refuse(const struct format *format, const char *option, unsigned trait)
{
	struct outbuf others = { .fd = OUTBUF_IN_MEMORY };

	for (const struct format *other = formats; other->name != NULL; other++)
		if (other->traits & trait)
			outbuf_printf(&others, "%s%s%s",
			    others.size == 0 ? "" : ", ",
			    other->traits & NEEDS_SUBJECT ? "--" : "-f ",
			    other->name);
	fail_usage("%s cannot be used with %s%s, only with %s", option,
	    format->traits & NEEDS_SUBJECT ? "--" : "-f ", format->name,
	    message_text(&others));
	free(others.bytes);
}

/*
 * Returns NULL after an error. An option that the format would ignore is one.
 */
static const struct format *
choose_format(const struct graph_options *graph)
{
	const struct {
		const char *option;
		unsigned trait;
		bool is_given;
	} needs[] = {
		{ "--by", SHOWS_GRAINS, graph->by.count > 0 },
		{ "--source-dir", SHOWS_SOURCE, graph->source_dirs.count > 0 },
		{ "--with-source", SHOWS_PAGE, graph->with_source },
		{ "--asm", SHOWS_CODE, graph->with_code },
		{ "--split", SHOWS_SPLIT, graph->splits.count > 0 },
		{ "--reverse", SHOWS_REVERSE, graph->reverse },
		{ "--full-names", SHOWS_FULL_NAMES, graph->full_names },
		{ "--title", SHOWS_TITLE, graph->title != NULL },
		{ "--width", SHOWS_BOXES, graph->width != 0 },
		{ "--min-width", SHOWS_BOXES, graph->min_width.is_given },
		{ "--threshold", SHOWS_THRESHOLD, graph->threshold.is_given },
		{ "--nodes", SHOWS_NODES, graph->nodes != 0 },
		{ "--labels", NEEDS_LABELS, graph->labels.count > 0 },
		{ "--base", SHOWS_BASE, base_logs(graph)->count > 0 },
		{ "--ratio", SHOWS_RATIO, graph->ratio != NULL },
	};
	const struct format *format = format_asked(graph);

	for (size_t i = 0; format != NULL && i < nitems(needs); i++) {
		if (needs[i].is_given &&
		    (format->traits & needs[i].trait) == 0) {
			refuse(format, needs[i].option, needs[i].trait);
			return (NULL);
		}
	}
	if (is_called(format, "html") && graph->source_dirs.count > 0 &&
	    !graph->with_source) {
		fail_usage(
		    "--source-dir needs --with-source, which puts source text into the page");
		return (NULL);
	}
	return (format);
}

#define DEFAULT_THRESHOLD 0.5
#define DEFAULT_NODES 40
#define DEFAULT_COLUMNS 132

static size_t
count_standard_inputs(const struct words *logs)
{
	size_t count = 0;

	for (size_t i = 0; i < logs->count; i++)
		count += strcmp(logs->all[i], "-") == 0;
	return (count);
}

static int
check_logs(const struct graph_options *graph)
{
	const struct words *logs = &graph->options.operands;

	if (logs->count == 0)
		return (fail_usage(
		    "no log given; name a log file, or - for standard input"));
	if (count_standard_inputs(logs) +
		count_standard_inputs(base_logs(graph)) >
	    1)
		return (fail_usage("standard input can be read only once"));
	return (EX_OK);
}

/* The first option that was given and needs a base, or NULL. */
static const char *
option_for_base(const struct graph_options *graph)
{
	const struct {
		const char *name;
		bool is_given;
	} options[] = {
		{ "--fail-above", graph->fail_above.is_given },
		{ "--measure", graph->measure != NULL },
		{ "--base-root", graph->base_roots.count > 0 },
		{ "--base-kernel-dir", graph->base_kernel_dirs.count > 0 },
		{ "--base-map-path", graph->base_mapped_paths.count > 0 },
	};

	for (size_t i = 0; i < nitems(options); i++)
		if (options[i].is_given)
			return (options[i].name);
	return (NULL);
}

static int
parse_measure(struct report_options *options, const char *word)
{
	if (word == NULL)
		return (EX_OK);
	for (options->measure = MEASURE_SHARE; options->measure < MEASURES;
	     options->measure++)
		if (strcasecmp(word, measure_words[options->measure]) == 0)
			return (EX_OK);
	return (fail_usage(
	    "--measure takes share, total or per-second, not '%s'", word));
}

static int
check_pairing(const struct graph_options *graph)
{
	const char *ratio = graph->ratio, *slash;

	if (base_logs(graph)->count == 0 && option_for_base(graph) != NULL)
		return (fail_usage("%s needs --base LOG",
		    option_for_base(graph)));
	if (graph->fail_above.is_given && graph->reverse)
		return (
		    fail_usage("--fail-above cannot be used with --reverse"));
	if (graph->fail_above.is_given && graph->by.count > 1)
		return (fail_usage(
		    "--fail-above cannot be used with a list for --by"));
	if (graph->with_code && base_logs(graph)->count > 0)
		return (fail_usage("--asm cannot be used with --base"));
	if (ratio == NULL)
		return (EX_OK);
	if (base_logs(graph)->count + graph->options.events.count > 0)
		return (fail_usage("--ratio cannot be used with --%s",
		    graph->options.events.count > 0 ? "event" : "base"));
	if ((slash = strchr(ratio, '/')) == NULL || slash == ratio ||
	    slash[1] == '\0')
		return (fail_usage(
		    "--ratio takes two events, as in cycles/instructions, not '%s'",
		    ratio));
	return (EX_OK);
}

/* A kind that is there already is not added again. */
static bool
add_label(struct report_options *options, const char *word)
{
	for (int kind = 0; kind < LABEL_KINDS; kind++) {
		if (strcasecmp(word, label_words[kind]) != 0)
			continue;
		for (size_t i = 0; i < options->label_count; i++)
			if (options->labels[i] == (enum label_kind)kind)
				return (true);
		options->labels[options->label_count++] = kind;
		return (true);
	}
	return (false);
}

static int
add_labels(struct report_options *options, const char *option,
    const struct words *words, bool allows_time)
{
	for (size_t i = 0; i < words->count; i++)
		if (!add_label(options, words->all[i]) ||
		    (!allows_time &&
			(report_label_mask(options) & BY_SLICE) != 0))
			return (fail_usage(
			    "%s takes command, process, thread, cpu%s, not '%s'",
			    option, allows_time ? ", jail or time" : " or jail",
			    words->all[i]));
	return (EX_OK);
}

static int
parse_grain(struct pipeline *pipeline, const struct words *words)
{
	struct report_options *options = &pipeline->report_options;
	size_t codes = 0;

	for (size_t i = 0; i < words->count; i++) {
		const char *word = words->all[i];

		if (add_label(options, word))
			continue;
		if (strcasecmp(word, "line") == 0)
			pipeline->view.names.lines = true;
		else if (strcasecmp(word, "image") == 0)
			options->grain = GRAIN_IMAGES;
		else if (strcasecmp(word, "function") != 0)
			return (fail_usage(
			    "--by takes function, line, image, command, process, thread, cpu, jail or time, not '%s'",
			    word));
		if (++codes > 1)
			return (fail_usage(
			    "--by takes only one of function, line and image"));
	}
	if (words->count > 0 && codes == 0)
		options->grain = GRAIN_LABELS;
	options->makes_tuples = options->label_count + codes > 1;
	return (EX_OK);
}

static int
parse_step(struct pipeline *pipeline)
{
	double step = pipeline->graph->step;

	if (step == 0)
		return (EX_OK);
	if ((report_label_mask(&pipeline->report_options) & BY_SLICE) == 0)
		return (fail_usage("--step needs --by time or --split time"));
	if (step < 1e-6 || step > 1e9)
		return (
		    fail_usage("--step takes a time from 1us to 1000000000s"));
	pipeline->report_options.step = (uint64_t)llround(step * 1e9);
	return (EX_OK);
}

static int
parse_patterns(struct pipeline *pipeline)
{
	const struct graph_options *graph = pipeline->graph;
	const struct {
		const char *option, *text;
		struct pattern *pattern;
	} all[] = {
		{ "--focus", graph->focus,
		    &pipeline->report_options.filter.focus },
		{ "--ignore", graph->ignore,
		    &pipeline->report_options.filter.ignore },
		{ "--hide", graph->hide,
		    &pipeline->report_options.filter.hide },
		{ "--callers", graph->callers, &pipeline->subject },
		{ "--annotate", graph->annotate, &pipeline->subject },
	};
	char why[128];

	for (size_t i = 0; i < nitems(all); i++)
		if (all[i].text != NULL &&
		    !pattern_compile(all[i].pattern, all[i].text, why,
			sizeof(why)))
			return (fail_usage(
			    "%s '%s' is not a valid regular expression: %s",
			    all[i].option, all[i].text, why));
	return (EX_OK);
}

static int
choose_label_mask(struct pipeline *pipeline)
{
	const struct words *words = &pipeline->graph->labels;
	unsigned *label_mask = &pipeline->view.label_mask;
	struct report_options kept = {
		.pairing = pipeline->report_options.pairing
	};
	int status = EX_OK;

	*label_mask = report_label_mask(&pipeline->report_options);
	if (pipeline->format->traits & SHOWS_PAGE)
		*label_mask |= BY_IDLE;
	else if (pipeline->format->traits & NEEDS_REPLAY)
		*label_mask |= TRACK_LABELS;
	if (words->count == 0 && (pipeline->format->traits & NEEDS_LABELS))
		*label_mask |= TRACK_LABELS | BY_CPU | BY_JAIL;
	else if (words->count != 1 || strcasecmp(words->all[0], "none") != 0)
		status = add_labels(&kept, "--labels", words, false);
	*label_mask |= report_label_mask(&kept);
	return (status);
}

/* DWARF is not read where no function is shown or searched for. */
static void
choose_names(struct pipeline *pipeline)
{
	struct name_style *names = &pipeline->view.names;

	names->declarations =
	    stack_filter_has_patterns(&pipeline->report_options.filter);
	names->by_address = (pipeline->format->traits & NEEDS_ADDRESSES) != 0;
	names->by_line = (pipeline->format->traits & NEEDS_LINES) != 0;
	if (pipeline->format->traits & SHOWS_PAGE)
		names->lines = pipeline->report_options.drops_lines = true;
	if (names->by_address || names->by_line)
		pipeline->report_options.grain = GRAIN_ADDRESSES;
	else if (pipeline->report_options.grain != GRAIN_FRAMES &&
	    !names->declarations)
		*names = (struct name_style){ .no_inlines = true,
			.no_inferred = names->no_inferred };
}

static unsigned
selectors_in(const struct options *options)
{
	if (options->invert)
		return (1 << REASON_INVERTED);
	return ((options->pids.count > 0) << REASON_PID |
	    (options->tids.count > 0) << REASON_TID |
	    (options->cpus.count > 0) << REASON_CPU |
	    (options->processes.count > 0) << REASON_PROCESS |
	    (options->threads.count > 0) << REASON_THREAD |
	    (options->jails.count > 0) << REASON_JAIL |
	    options->kernel << REASON_NOT_KERNEL |
	    options->user << REASON_NOT_USER |
	    (options->from.text != NULL) << REASON_EARLY |
	    (options->to.text != NULL) << REASON_LATE);
}

static size_t
row_columns(const struct graph_options *graph)
{
	if (graph->full_names)
		return (SIZE_MAX);
	if (is_standard_output(graph->options.output) && isatty(STDOUT_FILENO))
		return (terminal_size(STDOUT_FILENO).ws_col);
	return (DEFAULT_COLUMNS);
}

static struct view
view_for(const struct pipeline *pipeline)
{
	const struct graph_options *graph = pipeline->graph;
	const struct options *options = pipeline->options;
	struct amount least = graph->min_width;

	return ((struct view){ .title = graph->title,
	    .rows = options->rows,
	    .in_colour = is_standard_output(options->output) &&
		terminal_is_smart(STDOUT_FILENO) && colour_is_wanted(),
	    .columns = row_columns(graph),
	    .threshold = graph->threshold.is_given ? graph->threshold.value :
						     DEFAULT_THRESHOLD,
	    .nodes = graph->nodes != 0 ? graph->nodes : DEFAULT_NODES,
	    .width = graph->width,
	    .min_share = least.has_percent_sign ? least.value / 100 : 0,
	    .min_width = least.has_percent_sign ? 0 : least.value,
	    .subject = &pipeline->subject,
	    .names = options->names,
	    .sources = { .directories = graph->source_dirs.all,
		.directory_count = graph->source_dirs.count,
		.roots = options->roots.all,
		.root_count = options->roots.count },
	    .with_code = graph->with_code,
	    .with_source = graph->with_source,
	    .jobs = options->jobs });
}

int
pipeline_configure(struct pipeline *pipeline, const struct graph_options *graph)
{
	int status;

	*pipeline = (struct pipeline){ .graph = graph,
		.options = &graph->options,
		.report_options = { .pairing = base_logs(graph)->count > 0 ?
			PAIRING_BASE :
			graph->ratio != NULL ? PAIRING_DIVISOR :
					       PAIRING_NONE,
		    .selectors = selectors_in(&graph->options),
		    .filter = { .drops_idle = graph->no_idle,
			.hides_kernel = graph->hide_kernel,
			.hides_user = graph->hide_user },
		    .reversed = graph->reverse },
		.report.options = &pipeline->report_options,
		.titles = { { .fd = OUTBUF_IN_MEMORY },
		    { .fd = OUTBUF_IN_MEMORY } } };
	pipeline->view = view_for(pipeline);
	if (check_logs(graph) != EX_OK || check_pairing(graph) != EX_OK ||
	    (pipeline->format = choose_format(graph)) == NULL)
		return (EX_USAGE);
	pipeline->report_options.keeps_labels = (pipeline->format->traits &
						    NEEDS_LABELS) != 0;
	if ((status = parse_patterns(pipeline)) != EX_OK ||
	    (status = parse_measure(&pipeline->report_options,
		 graph->measure)) != EX_OK ||
	    (status = parse_grain(pipeline, &graph->by)) != EX_OK ||
	    (status = add_labels(&pipeline->report_options, "--split",
		 &graph->splits, true)) != EX_OK ||
	    (status = parse_step(pipeline)) != EX_OK)
		return (status);
	choose_names(pipeline);
	return (choose_label_mask(pipeline));
}
