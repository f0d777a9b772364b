/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcstat -G: for each counter and leaf function, a tree of callers. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "libpmclog/support/threads/thread_pool.h"
#include "tools/formats/digits.h"
#include "tools/formats/escaped_names.h"
#include "tools/formats/phrases.h"

#include "statstyle.h"
#include "tree.h"

#define COUNT_COLUMNS 12

/* Sections are made in parallel. All but the first wait in memory. */
#define SECTIONS_AT_ONCE 8

struct graph {
	struct outbuf *out;
	const struct profile *profile;
	const struct stat_style *stat;
	uint32_t *functions;
	struct escaped_names names;
	uint32_t end; /* of the groups that are still to be written */
	struct outbuf sections[SECTIONS_AT_ONCE];
};

static char *
put_blanks(char *at, size_t count)
{
	return ((char *)memset(at, ' ', count) + count);
}

static void
put_figures(struct outbuf *out, uint64_t count, uint64_t whole, size_t depth)
{
	char *at = outbuf_reserve(out, 2 * (depth + PC_MAX)), *start;

	if (at == NULL)
		return;
	at = put_blanks(at, depth);
	if (count == whole)
		at = PUT(at, "100.0% ");
	else
		at += snprintf(at, PC_MAX, "%05.2f%% ",
		    100.0 * (double)count / (double)whole);
	start = at;
	at = PUT(put_unsigned(PUT(at, " ["), count), "] ");
	if (at - start < COUNT_COLUMNS)
		at = put_blanks(at, COUNT_COLUMNS - (at - start));
	outbuf_extend(out, put_blanks(at, depth));
}

/* *image is that of the line before. */
static void
put_node(struct outbuf *out, const struct graph *graph, const struct node *node,
    size_t depth, const struct pmcimage_info **image)
{
	put_figures(out, node->count, node->parent->count, depth);
	escaped_names_put(out, &graph->names,
	    node->frame - graph->profile->frames.all);
	if (depth == 0 || compare_images(*image, node->frame->image) != 0) {
		OUTBUF_PUT(out, " @ ");
		describe_path(out, *image = node->frame->image, "[unknown]");
	}
	OUTBUF_PUT(out, "\n");
	for (uint32_t i = 0; i < node->child_count; i++)
		put_node(out, graph, &node->children[i], depth + 1, image);
}

static void
put_section(struct outbuf *out, const struct graph *graph,
    const struct node *root, const char *event)
{
	const struct pmcimage_info *image = NULL;

	OUTBUF_PUT(out, "@ ");
	outbuf_escape(out, DIALECT_TERMINAL, event);
	outbuf_printf(out, " [%" PRIu64 " samples]\n\n", root->count);
	for (uint32_t i = 0; i < root->child_count && out->error == 0; i++) {
		put_node(out, graph, &root->children[i], 0, &image);
		OUTBUF_PUT(out, "\n");
	}
}

/* The last group comes first. */
static bool
make_section(void *context, size_t index)
{
	struct graph *graph = context;
	const struct profile *profile = graph->profile;
	const struct stat_style *stat = graph->stat;
	uint32_t group = graph->end - 1 - index;
	struct outbuf *shared = index == 0 ? graph->out :
					     &graph->sections[index];
	struct outbuf out = *shared; /* so that threads share no cache line */
	struct node *root = tree_build(&profile->frames,
	    &(struct tree_options){ .depth = stat->depth,
		.leaf_addresses = stat->leaf_addresses || stat->leaf_offsets,
		.stacks = stacks_of_group(&profile->stacks, group),
		.functions = graph->functions });

	if (root == NULL)
		return (false);
	if (root->count > 0)
		put_section(&out, graph, root,
		    labels_at(&profile->labels, group)->event);
	*shared = out;
	free(root);
	return (true);
}

void
stat_graph_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	struct graph graph = { .out = out,
		.profile = profile,
		.stat = stat,
		.functions = frames_functions(&profile->frames),
		.end = profile->labels.row_count };
	bool ok = escaped_names_build(&graph.names, &profile->frames,
		      DIALECT_WORD) &&
	    graph.functions != NULL;

	for (size_t i = 0; i < SECTIONS_AT_ONCE; i++)
		graph.sections[i].fd = OUTBUF_IN_MEMORY;
	while (ok && graph.end > 0 && out->error == 0) {
		size_t count = MIN(graph.end, SECTIONS_AT_ONCE);

		ok = parallel_for(count, profile->resolver.options.jobs,
		    make_section, &graph);
		for (size_t i = 1; ok && i < count; i++)
			outbuf_move(out, &graph.sections[i]);
		graph.end -= count;
	}
	if (!ok)
		outbuf_fail(out, ENOMEM);
	for (size_t i = 0; i < SECTIONS_AT_ONCE; i++)
		free(graph.sections[i].bytes);
	escaped_names_release(&graph.names);
	free(graph.functions);
}
