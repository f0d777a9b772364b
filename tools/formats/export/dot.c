/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The call graph, in Graphviz's language or as the SVG that Graphviz lays out.
 */
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "tools/formats/caption.h"
#include "tools/formats/formats.h"
#include "tools/formats/phrases.h"
#include "tools/formats/program.h"
#include "tools/report/callgraph.h"

#define NAME_COLUMNS 48
#define NAME_COLUMNS_MAX 80
#define TITLE_COLUMNS 100
#define WARNING_COLUMNS 105

/* In points. */
#define FONT_MIN 11
#define FONT_MAX 24
#define PEN_MAX 7

struct drawing {
	struct outbuf *out;
	const struct report *report;
	const struct view *view;
	const struct call_graph *graph;
	uint64_t most_self;
};

static void
put_legend(const struct drawing *drawing, const char *title)
{
	const struct call_graph *graph = drawing->graph;
	struct outbuf *out = drawing->out;

	outbuf_puts(out, "\tlabel=\"");
	outbuf_escape_within(out, DIALECT_DOT, title, TITLE_COLUMNS);
	outbuf_puts(out, "\\l");
	for (size_t i = 0; i < caption_lines(drawing->report); i++) {
		caption_put_line(out, DIALECT_DOT, drawing->report, i);
		outbuf_puts(out, "\\l");
	}
	caption_wrap_warnings(out, DIALECT_DOT, drawing->report,
	    WARNING_COLUMNS, "\\l", strlen("\\l"));
	outbuf_printf(out,
	    "pruned: %zu of %zu functions (self: ", graph->pruned_nodes,
	    graph->pruned_nodes + graph->node_count);
	describe_count(out, drawing->report->series, graph->pruned_self);
	outbuf_printf(out,
	    ") and %zu light arrow%s\\l"
	    "Size shows self, and colour total. A dashed arrow passes pruned functions.\\l \\l\";\n",
	    graph->pruned_edges, plural(graph->pruned_edges));
}

/* From grey to red, as a share grows. */
static void
put_colour(struct outbuf *out, const char *attribute, double share,
    bool is_pale)
{
	double heat = sqrt(share);

	outbuf_printf(out, " %s=\"#%02x%02x%02x\"", attribute,
	    (unsigned)(is_pale ? 246 + 9 * heat : 140 + 50 * heat),
	    (unsigned)(is_pale ? 246 - 60 * heat : 140 - 110 * heat),
	    (unsigned)(is_pale ? 246 - 85 * heat : 140 - 130 * heat));
}

static void
put_node(const struct drawing *drawing, size_t index)
{
	const struct graph_node *node = &drawing->graph->nodes[index];
	const struct frame *frame =
	    &drawing->report->profile.frames.all[node->frame];
	const struct series *series = drawing->report->series;
	double share = (double)node->score.total / (double)series->total;
	struct outbuf *out = drawing->out;

	outbuf_printf(out, "\tn%zu [label=\"", index);
	if (drawing->view->columns == SIZE_MAX)
		outbuf_escape(out, DIALECT_DOT, frame->name);
	else
		short_names_put(out, DIALECT_DOT, drawing->view->short_names,
		    frame,
		    (struct name_room){ .wanted = NAME_COLUMNS,
			.most = NAME_COLUMNS_MAX });
	if (frame->image != NULL && frame->image->kind != PMCIMAGE_KERNEL &&
	    frame->named) {
		outbuf_puts(out, "\\n");
		outbuf_escape_within(out, DIALECT_DOT, frame->image->name,
		    NAME_COLUMNS);
	}
	if (inference_of(frame) != NULL)
		outbuf_printf(out, "\\n(%s)", inference_of(frame));
	if (node->score.self > 0)
		outbuf_printf(out, "\\nself %.2f%%",
		    percent(node->score.self, series->total));
	outbuf_printf(out, "\\ntotal %.2f%%\" tooltip=\"",
	    percent(node->score.total, series->total));
	outbuf_escape(out, DIALECT_DOT, frame->name);
	outbuf_printf(out,
	    "\\nself %" PRIu64 ", total %" PRIu64 "\" fontsize=%.0f",
	    node->score.self, node->score.total,
	    FONT_MIN +
		(FONT_MAX - FONT_MIN) *
		    sqrt((double)node->score.self /
			(double)drawing->most_self));
	put_colour(out, "color", share, false);
	put_colour(out, "fillcolor", share, true);
	outbuf_puts(out, "];\n");
}

/* Heavy arrows are kept short and straight. */
static void
put_edge(const struct drawing *drawing, const struct graph_edge *edge)
{
	const struct series *series = drawing->report->series;
	double share = (double)edge->count / (double)series->total;
	struct outbuf *out = drawing->out;

	outbuf_printf(out,
	    "\tn%" PRIu32 " -> n%" PRIu32 " [label=\"  %.2f%%\" tooltip=\"",
	    edge->from, edge->to, percent(edge->count, series->total));
	describe_count(out, series, edge->count);
	outbuf_printf(out, "\" penwidth=%.1f weight=%.0f%s",
	    1 + (PEN_MAX - 1) * share, 1 + 100 * share,
	    edge->is_indirect ? " style=dashed" : "");
	put_colour(out, "color", share, false);
	outbuf_puts(out, "];\n");
}

static void
put_graph(struct drawing *drawing, const char *title)
{
	const struct call_graph *graph = drawing->graph;

	for (size_t i = 0; i < graph->node_count; i++)
		if (graph->nodes[i].score.self > drawing->most_self)
			drawing->most_self = graph->nodes[i].score.self;
	outbuf_puts(drawing->out,
	    "digraph \"call graph\" {\n"
	    "\tgraph [fontname=Helvetica fontsize=14 labelloc=t labeljust=l nodesep=0.2 ranksep=0.2];\n"
	    "\tnode [fontname=Helvetica shape=box style=filled height=0.3 margin=\"0.1,0.04\"];\n"
	    "\tedge [fontname=Helvetica fontsize=10 arrowsize=0.7];\n");
	put_legend(drawing, title);
	for (size_t i = 0; i < graph->node_count; i++)
		put_node(drawing, i);
	for (size_t i = 0; i < graph->edge_count; i++)
		put_edge(drawing, &graph->edges[i]);
	outbuf_puts(drawing->out, "}\n");
}

void
dot_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct call_graph graph;

	if (call_graph_build(&graph,
		&(struct call_graph_options){
		    .stacks = stacks_of_group(&report->profile.stacks, 0),
		    .frame_count = report->profile.frames.count,
		    .max_nodes = view->nodes,
		    .least = view->threshold * (double)report->series->total /
			100 }))
		put_graph(&(struct drawing){ .out = out,
			      .report = report,
			      .view = view,
			      .graph = &graph,
			      .most_self = 1 },
		    view->title);
	else
		outbuf_fail(out, ENOMEM);
	call_graph_release(&graph);
}

static void
lay_out(struct outbuf *picture, const struct outbuf *source,
    struct format_failure *failure)
{
	enum program_result result = program_run((const char *[]){ "dot",
						     "-Tsvg", NULL },
	    source, picture, &failure->words);

	if (result == PROGRAM_SUCCEEDED)
		return;
	failure->kind = result == PROGRAM_NO_SCRATCH ? FAILURE_SCRATCH :
						       FAILURE_PROGRAM;
	if (result == PROGRAM_NOT_FOUND)
		outbuf_puts(&failure->words,
		    "; this view needs Graphviz; or write -o FILE.dot and "
		    "render that file elsewhere");
	else if (result == PROGRAM_FAILED)
		outbuf_puts(&failure->words,
		    "; write -o FILE.dot to render the graph elsewhere");
}

/* Graphviz gives the picture a size in points, which few windows have. */
static void
put_fitted(struct outbuf *out, struct outbuf *picture)
{
	const char *text = outbuf_string(picture), *tag = strstr(text, "<svg ");

	outbuf_fail(out, picture->error);
	if (tag != NULL) {
		outbuf_put(out, text, tag - text);
		outbuf_puts(out,
		    "<svg style=\"max-width: 100%; height: auto\"");
		text = tag + strlen("<svg");
	}
	outbuf_puts(out, text);
}

void
graph_show(struct outbuf *out, const struct report *report,
    const struct view *view)
{
	struct outbuf source = { .fd = OUTBUF_IN_MEMORY },
		      picture = { .fd = OUTBUF_IN_MEMORY };

	dot_show(&source, report, view);
	outbuf_fail(out, source.error);
	if (out->error == 0)
		lay_out(&picture, &source, view->failure);
	put_fitted(out, &picture);
	free(source.bytes);
	free(picture.bytes);
}
