/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Most frames of a kernel's stacks only pass their samples on. So nodes are not
 * kept by total, but by how much ends, forks or joins in them.
 */
#include "libpmclog/support/array.h"

#include "callgraph.h"

/* What a sample that only passes through adds to a node's interest. */
#define PASSING 0.02

/* Beyond those that hold the graph together. */
#define SPARE_EDGES_A_NODE 1

struct edge_list {
	struct table pairs; /* their rows number the edges */
	struct graph_edge *all;
	const struct stack **counted; /* the last of each */
};

static bool
add_edge(struct edge_list *list, struct graph_edge edge,
    const struct stack *stack)
{
	uint32_t count = list->pairs.row_count, pair[] = { edge.from, edge.to };
	uint32_t row = table_add(&list->pairs, pair, sizeof(pair), 0);

	if (row == TABLE_NO_ROW)
		return (false);
	if (row == count) {
		struct graph_edge *all = array_room(list->all, count,
		    sizeof(*all));
		const struct stack **counted = array_room(list->counted, count,
		    sizeof(struct stack *));

		list->all = all != NULL ? all : list->all;
		list->counted = counted != NULL ? counted : list->counted;
		if (all == NULL || counted == NULL)
			return (false);
		all[row] = edge;
		counted[row] = NULL;
	}
	if (list->counted[row] != stack)
		list->all[row].count += stack->count;
	list->all[row].is_indirect |= edge.is_indirect;
	list->counted[row] = stack;
	return (true);
}

static bool
add_stack(struct edge_list *list, const struct stack *stack,
    const uint32_t *node_of_frame)
{
	struct graph_edge edge = { .from = NOT_SCORED };

	for (uint32_t i = 0; i < stack->depth; i++) {
		if ((edge.to = node_of_frame[stack->frames[i]]) == NOT_SCORED) {
			edge.is_indirect = true;
			continue;
		}
		if (edge.from != NOT_SCORED && !add_edge(list, edge, stack))
			return (false);
		edge = (struct graph_edge){ .from = edge.to };
	}
	return (true);
}

/* Finds them anew, between the nodes that the graph has now. */
static bool
find_edges(struct call_graph *graph, const struct call_graph_options *options)
{
	uint32_t *numbers = array_new(options->frame_count, sizeof(*numbers));
	struct edge_list list = { 0 };
	bool ok = numbers != NULL;

	for (size_t i = 0; ok && i < options->frame_count; i++)
		numbers[i] = NOT_SCORED;
	for (size_t i = 0; ok && i < graph->node_count; i++)
		numbers[graph->nodes[i].frame] = i;
	for (size_t i = 0; ok && i < options->stacks.count; i++)
		ok = add_stack(&list, &options->stacks.all[i], numbers);
	free(graph->edges);
	graph->edges = list.all;
	graph->edge_count = ok ? list.pairs.row_count : 0;
	table_release(&list.pairs);
	free(list.counted);
	free(numbers);
	return (ok);
}

static bool
find_nodes(struct call_graph *graph, const struct call_graph_options *options)
{
	struct score *scores = scores_count(options->stacks, NULL,
	    options->frame_count);
	bool ok = scores != NULL &&
	    (graph->nodes = array_new(options->frame_count,
		 sizeof(*graph->nodes))) != NULL;

	for (size_t i = 0; ok && i < options->frame_count; i++) {
		if (scores[i].total == 0)
			continue;
		if ((double)scores[i].total >= options->least) {
			graph->nodes[graph->node_count++] = (struct graph_node){
				.frame = i,
				.score = scores[i]
			};
		} else {
			graph->pruned_nodes++;
			graph->pruned_self += scores[i].self;
		}
	}
	free(scores);
	return (ok);
}

/* By what does not come by its heaviest edge in, or go by its heaviest out. */
static bool
rate_nodes(struct call_graph *graph)
{
	struct node_flow {
		uint64_t in, out;
	} *flows = array_new(graph->node_count, sizeof(*flows));

	if (flows == NULL)
		return (false);
	for (size_t i = 0; i < graph->edge_count; i++) {
		const struct graph_edge *edge = &graph->edges[i];

		if (edge->from == edge->to)
			continue;
		if (edge->count > flows[edge->to].in)
			flows[edge->to].in = edge->count;
		if (edge->count > flows[edge->from].out)
			flows[edge->from].out = edge->count;
	}
	for (size_t i = 0; i < graph->node_count; i++) {
		struct score score = graph->nodes[i].score;

		graph->nodes[i].interest = 2 * (double)score.self +
		    (double)(score.total - flows[i].in) +
		    (double)(score.total - flows[i].out) +
		    PASSING * (double)score.total;
	}
	free(flows);
	return (true);
}

static int
by_total(const void *left, const void *right)
{
	const struct graph_node *a = left, *b = right;

	if (a->score.total != b->score.total)
		return (COMPARE(b->score.total, a->score.total));
	return (COMPARE(a->frame, b->frame));
}

static int
by_interest(const void *left, const void *right)
{
	const struct graph_node *a = left, *b = right;
	int order = COMPARE(b->interest, a->interest);

	return (order != 0 ? order : by_total(a, b));
}

static void
prune_nodes(struct call_graph *graph, size_t limit)
{
	struct graph_node *nodes = graph->nodes;

	qsort(nodes, graph->node_count, sizeof(*nodes), by_interest);
	while (graph->node_count > limit) {
		graph->pruned_nodes++;
		graph->pruned_self += nodes[--graph->node_count].score.self;
	}
	qsort(nodes, graph->node_count, sizeof(*nodes), by_total);
}

static int
by_count(const void *left, const void *right)
{
	const struct graph_edge *a = left, *b = right;

	if (a->count != b->count)
		return (COMPARE(b->count, a->count));
	return (a->from != b->from ? COMPARE(a->from, b->from) :
				     COMPARE(a->to, b->to));
}

/* Each node keeps its heaviest caller, however light that is. */
static bool
prune_edges(struct call_graph *graph, double least)
{
	bool *has_caller = array_new(graph->node_count, sizeof(*has_caller));
	size_t spare = SPARE_EDGES_A_NODE * graph->node_count, count = 0;

	if (has_caller == NULL)
		return (false);
	if (graph->edge_count > 0)
		qsort(graph->edges, graph->edge_count, sizeof(*graph->edges),
		    by_count);
	for (size_t i = 0; i < graph->edge_count; i++) {
		struct graph_edge edge = graph->edges[i];

		if (edge.from != edge.to && !has_caller[edge.to])
			has_caller[edge.to] = true;
		else if (spare > 0 && (double)edge.count >= least)
			spare--;
		else
			continue;
		graph->edges[count++] = edge;
	}
	graph->pruned_edges = graph->edge_count - count;
	graph->edge_count = count;
	free(has_caller);
	return (true);
}

bool
call_graph_build(struct call_graph *graph,
    const struct call_graph_options *options)
{
	*graph = (struct call_graph){ 0 };
	if (!find_nodes(graph, options) || !find_edges(graph, options) ||
	    !rate_nodes(graph))
		return (false);
	prune_nodes(graph, options->max_nodes);
	return (find_edges(graph, options) &&
	    prune_edges(graph, options->least));
}

void
call_graph_release(struct call_graph *graph)
{
	free(graph->nodes);
	free(graph->edges);
}
