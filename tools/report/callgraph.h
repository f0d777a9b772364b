/* SPDX-License-Identifier: BSD-2-Clause */
/* A call graph that is pruned to the functions and calls that tell the most. */
#pragma once

#include "scores.h"

struct graph_node {
	uint32_t frame;
	struct score score;
	double interest;
};

/* A stack counts once, however often it has the call. */
struct graph_edge {
	uint32_t from, to; /* nodes */
	uint64_t count;
	bool is_indirect; /* in some stack it passes pruned functions */
};

struct call_graph {
	struct graph_node *nodes; /* by total, the greatest first */
	size_t node_count;
	struct graph_edge *edges; /* in the same order */
	size_t edge_count;
	size_t pruned_nodes, pruned_edges;
	uint64_t pruned_self; /* the self counts of the pruned nodes */
};

struct call_graph_options {
	struct stack_range stacks;
	size_t frame_count;
	size_t max_nodes;
	double least; /* the minimum of a node, and of most edges */
};

/* Returns false if out of memory. Release `graph` either way. */
bool call_graph_build(struct call_graph *graph,
    const struct call_graph_options *options);
void call_graph_release(struct call_graph *graph);
