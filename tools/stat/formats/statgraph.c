/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcstat -G: for each counter and leaf function, a tree of callers. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tools/formats/digits.h"
#include "tools/formats/phrases.h"

#include "statstyle.h"
#include "tree.h"

#define COUNT_COLUMNS 12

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
put_node(struct outbuf *out, const struct node *node, uint64_t whole,
    size_t depth, const struct pmcimage_info **image)
{
	put_figures(out, node->count, whole, depth);
	outbuf_escape(out, DIALECT_WORD, node->frame->name);
	if (depth == 0 || compare_images(*image, node->frame->image) != 0) {
		OUTBUF_PUT(out, " @ ");
		describe_path(out, *image = node->frame->image, "[unknown]");
	}
	OUTBUF_PUT(out, "\n");
	for (uint32_t i = 0; i < node->child_count; i++)
		put_node(out, &node->children[i], node->count, depth + 1,
		    image);
}

static void
put_section(struct outbuf *out, const struct node *root, const char *event)
{
	const struct pmcimage_info *image = NULL;

	OUTBUF_PUT(out, "@ ");
	outbuf_escape(out, DIALECT_TERMINAL, event);
	outbuf_printf(out, " [%" PRIu64 " samples]\n\n", root->count);
	for (uint32_t i = 0; i < root->child_count && out->error == 0; i++) {
		put_node(out, &root->children[i], root->count, 0, &image);
		OUTBUF_PUT(out, "\n");
	}
}

void
stat_graph_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	struct node *roots = tree_build(profile,
	    &(struct tree_options){ .depth = stat->depth,
		.leaf_addresses = stat->leaf_addresses || stat->leaf_offsets });

	if (roots == NULL) {
		outbuf_fail(out, ENOMEM);
		return;
	}
	for (uint32_t i = profile->labels.row_count; i-- > 0;)
		if (roots[i].count > 0)
			put_section(out, &roots[i],
			    labels_at(&profile->labels, i)->event);
	free(roots);
}
