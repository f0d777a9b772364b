/*
 * Checks the wishes against each other, and turns them into a shape and a view.
 */
#include <strings.h>

#include "libpmclog/support/array.h"
#include "tools/cli/message.h"
#include "tools/cli/terminal.h"
#include "tools/command/output.h"
#include "tools/report/tracks.h"

#include "choice.h"
#include "plan.h"

#define DEFAULT_THRESHOLD 0.5
#define DEFAULT_NODES 40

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
	if (count_standard_inputs(logs) + count_standard_inputs(&graph->bases) >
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
take_measure(struct report_options *shape, const char *word)
{
	if (word == NULL)
		return (EX_OK);
	for (shape->measure = MEASURE_SHARE; shape->measure < MEASURES;
	     shape->measure++)
		if (strcasecmp(word, measure_words[shape->measure]) == 0)
			return (EX_OK);
	return (fail_usage(
	    "--measure takes share, total or per-second, not '%s'", word));
}

static int
check_pairing(const struct graph_options *graph)
{
	const char *ratio = graph->ratio, *slash;

	if (graph->bases.count == 0 && option_for_base(graph) != NULL)
		return (fail_usage("%s needs --base LOG",
		    option_for_base(graph)));
	if (graph->fail_above.is_given && graph->reverse)
		return (
		    fail_usage("--fail-above cannot be used with --reverse"));
	if (ratio == NULL)
		return (EX_OK);
	if (graph->bases.count + graph->options.events.count > 0)
		return (fail_usage("--ratio cannot be used with --%s",
		    graph->bases.count > 0 ? "base" : "event"));
	if ((slash = strchr(ratio, '/')) == NULL || slash == ratio ||
	    slash[1] == '\0')
		return (fail_usage(
		    "--ratio takes two events, as in cycles/instructions, not '%s'",
		    ratio));
	return (EX_OK);
}

/* A kind that is there already is not added again. */
static bool
add_label(struct report_options *shape, const char *word)
{
	for (int kind = 0; kind < LABEL_KINDS; kind++) {
		if (strcasecmp(word, label_words[kind]) != 0)
			continue;
		for (size_t i = 0; i < shape->label_count; i++)
			if (shape->labels[i] == (enum label_kind)kind)
				return (true);
		shape->labels[shape->label_count++] = kind;
		return (true);
	}
	return (false);
}

static int
add_labels(struct report_options *shape, const char *option,
    const struct words *words)
{
	for (size_t i = 0; i < words->count; i++)
		if (!add_label(shape, words->all[i]))
			return (fail_usage(
			    "%s takes command, process, thread, cpu or jail, not '%s'",
			    option, words->all[i]));
	return (EX_OK);
}

static int
take_grain(struct plan *plan, const char *word)
{
	if (word == NULL || strcasecmp(word, "function") == 0)
		return (EX_OK);
	if (strcasecmp(word, "line") == 0)
		plan->view.names.lines = true;
	else if (strcasecmp(word, "image") == 0)
		plan->shape.grain = GRAIN_IMAGES;
	else if (add_label(&plan->shape, word))
		plan->shape.grain = GRAIN_LABELS;
	else
		return (fail_usage(
		    "--by takes function, line, image, command, process, thread, cpu or jail, not '%s'",
		    word));
	return (EX_OK);
}

static int
take_patterns(struct plan *plan)
{
	const struct graph_options *graph = plan->graph;
	const struct {
		const char *option, *text;
		struct pattern *pattern;
	} all[] = {
		{ "--focus", graph->focus, &plan->shape.filter.focus },
		{ "--ignore", graph->ignore, &plan->shape.filter.ignore },
		{ "--hide", graph->hide, &plan->shape.filter.hide },
		{ "--callers", graph->callers, &plan->subject },
		{ "--annotate", graph->annotate, &plan->subject },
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
choose_label_mask(struct plan *plan)
{
	const struct words *words = &plan->graph->labels;
	unsigned *label_mask = &plan->view.label_mask;
	struct report_options kept = { 0 };
	int status = EX_OK;

	*label_mask = report_label_mask(&plan->shape, plan->pairing);
	if (plan->format->traits & NEEDS_REPLAY)
		*label_mask |= TRACK_LABELS;
	if (words->count == 0 && (plan->format->traits & NEEDS_LABELS))
		*label_mask |= TRACK_LABELS | BY_CPU | BY_JAIL;
	else if (words->count != 1 || strcasecmp(words->all[0], "none") != 0)
		status = add_labels(&kept, "--labels", words);
	*label_mask |= report_label_mask(&kept, plan->pairing);
	return (status);
}

/* DWARF is not read where no function is shown or sought. */
static void
settle_names(struct plan *plan)
{
	struct name_style *names = &plan->view.names;

	names->declarations = stack_filter_has_patterns(&plan->shape.filter);
	names->by_address = (plan->format->traits & NEEDS_ADDRESSES) != 0;
	if (names->by_address)
		plan->shape.grain = GRAIN_ADDRESSES;
	else if (plan->shape.grain != GRAIN_FRAMES && !names->declarations)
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

static struct view
view_for(const struct plan *plan)
{
	const struct graph_options *graph = plan->graph;
	const struct options *options = plan->options;
	struct amount least = graph->least_width;

	return ((struct view){ .title = graph->title,
	    .rows = options->rows,
	    .in_colour = is_standard_output(options->output) &&
		terminal_is_smart(STDOUT_FILENO) && colour_is_wanted(),
	    .threshold = graph->threshold.is_given ? graph->threshold.value :
						     DEFAULT_THRESHOLD,
	    .nodes = graph->nodes != 0 ? graph->nodes : DEFAULT_NODES,
	    .width = graph->width,
	    .least_share = least.has_percent_sign ? least.value / 100 : 0,
	    .least_width = least.has_percent_sign ? 0 : least.value,
	    .subject = &plan->subject,
	    .names = options->names,
	    .sources = { .directories = graph->source_dirs.all,
		.directory_count = graph->source_dirs.count,
		.roots = options->roots.all,
		.root_count = options->roots.count },
	    .with_code = graph->with_code });
}

int
plan_make(struct plan *plan, const struct graph_options *graph)
{
	int status;

	*plan = (struct plan){ .graph = graph,
		.options = &graph->options,
		.pairing = graph->bases.count > 0 ? PAIRING_BASE :
		    graph->ratio != NULL	  ? PAIRING_DIVISOR :
						    PAIRING_NONE,
		.selectors = selectors_in(&graph->options),
		.shape = { .filter.drops_idle = graph->no_idle,
		    .reversed = graph->reverse } };
	plan->view = view_for(plan);
	if (check_logs(graph) != EX_OK || check_pairing(graph) != EX_OK ||
	    (plan->format = choose_format(graph)) == NULL)
		return (EX_USAGE);
	plan->shape.keeps_labels = (plan->format->traits & NEEDS_LABELS) != 0;
	if ((status = take_patterns(plan)) != EX_OK ||
	    (status = take_measure(&plan->shape, graph->measure)) != EX_OK ||
	    (status = take_grain(plan, graph->by)) != EX_OK ||
	    (status = add_labels(&plan->shape, "--split", &graph->splits)) !=
		EX_OK)
		return (status);
	settle_names(plan);
	return (choose_label_mask(plan));
}

void
plan_release(struct plan *plan)
{
	stack_filter_release(&plan->shape.filter);
	pattern_release(&plan->subject);
}
