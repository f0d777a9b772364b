/* SPDX-License-Identifier: BSD-2-Clause */
/* pmcstat -T: the leaf functions with most samples, and who called them. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "libpmclog/support/array.h"
#include "tools/formats/digits.h"

#include "topview.h"

#define IMAGE_COLUMNS 10
#define FUNCTION_COLUMNS 30
#define MORE " ..."

/* The columns of a row that are not for its callers. */
#define OTHER_COLUMNS \
	(5 + 1 + IMAGE_COLUMNS + 1 + FUNCTION_COLUMNS + sizeof(MORE) - 1)

static bool
is_shown(const struct top_view *view, const struct node *node)
{
	return (top_view_share(view, node->count) >= view->stat->threshold);
}

/* An offset is worth more than the end of a name. */
static void
put_function(const struct top_view *view, const struct frame *frame)
{
	const struct stat_style *stat = view->stat;
	char suffix[DIGITS_MAX] = "";
	size_t used = 0;

	if (stat->leaf_addresses)
		snprintf(suffix, sizeof(suffix), "0x%" PRIx64,
		    frame->place.vaddr);
	else if (stat->leaf_offsets && frame->named)
		snprintf(suffix, sizeof(suffix), "+%#" PRIx64,
		    frame->place.vaddr - frame->function.start);
	if (!stat->leaf_addresses)
		used = top_view_put_name(view->out, view, frame,
		    TOP_NAME_MAX - strlen(suffix));
	outbuf_printf(view->out, "%-*s",
	    (int)(FUNCTION_COLUMNS - MIN(used, FUNCTION_COLUMNS)), suffix);
}

static void
put_callers(const struct top_view *view, const struct node *leaf)
{
	size_t left = view->columns > OTHER_COLUMNS ?
	    view->columns - OTHER_COLUMNS :
	    0;
	bool has_several = leaf->child_count > 1 &&
	    is_shown(view, &leaf->children[1]);

	for (uint32_t i = 0;
	     i < leaf->child_count && is_shown(view, &leaf->children[i]); i++) {
		const struct node *caller = &leaf->children[i];
		double share = top_view_share(view, caller->count);
		size_t columns = top_view_name_columns(view, caller->frame);
		char figure[DIGITS_MAX] = "";

		if (has_several)
			snprintf(figure, sizeof(figure), ":%.1f", share);
		if ((columns += 1 + strlen(figure)) > left) {
			outbuf_puts(view->out, MORE);
			return;
		}
		left -= columns;
		outbuf_puts(view->out, " ");
		top_view_put_name(view->out, view, caller->frame, TOP_NAME_MAX);
		top_view_put(view, figure, share);
	}
}

static void
put_row(const struct top_view *view, const struct node *leaf)
{
	size_t left;

	top_view_put_share(view, leaf->count);
	left = outbuf_escape_start(view->out, leaf->frame->image->name,
	    IMAGE_COLUMNS);
	outbuf_printf(view->out, "%*s ", (int)left, "");
	put_function(view, leaf->frame);
	put_callers(view, leaf);
	outbuf_puts(view->out, "\n");
}

static void
put_table(const struct top_view *view)
{
	const struct node *leaves = view->root->children;

	outbuf_printf(view->out, "%%SAMP %-*s %-*s CALLERS\n", IMAGE_COLUMNS,
	    "IMAGE", FUNCTION_COLUMNS, "FUNCTION");
	for (size_t i = 0; i < view->root->child_count && i < view->rows &&
	     is_shown(view, &leaves[i]);
	     i++)
		put_row(view, &leaves[i]);
}

void
stat_top_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	struct top_view view;

	if (top_view_start(&view, out, profile, stat,
		(struct tree_options){ .depth = stat->depth,
		    .direct_only = true,
		    .leaf_addresses = stat->leaf_addresses ||
			stat->leaf_offsets }))
		put_table(&view);
	top_view_release(&view);
}

/* The other view of pmcstat -T: paths from the outermost functions. */

#define INDENT 6
#define IMAGE_MAX 18

/* A path that goes on as far as it is above the threshold. */
struct path {
	const struct node *end;
	uint64_t count; /* of samples taken in its functions */
	size_t order;
};

struct paths {
	struct path *all;
	size_t count;
};

static uint64_t
self_of(const struct node *node)
{
	uint64_t count = node->count;

	for (uint32_t i = 0; i < node->child_count; i++)
		count -= node->children[i].count;
	return (count);
}

static bool
counts(const struct top_view *view, uint64_t count)
{
	return (top_view_share(view, count) > view->stat->threshold);
}

static bool
add_paths(struct paths *paths, const struct top_view *view,
    const struct node *node, uint64_t count)
{
	struct path path = { .end = node,
		.count = count + self_of(node),
		.order = paths->count };
	uint32_t i = 0;

	for (; i < node->child_count && counts(view, node->children[i].count);
	     i++)
		if (!add_paths(paths, view, &node->children[i], path.count))
			return (false);
	return (i > 0 || node == view->root ||
	    ARRAY_ADD(paths->all, paths->count, &path));
}

static int
by_count(const void *left, const void *right)
{
	const struct path *a = left, *b = right;

	return (a->count != b->count ? COMPARE(b->count, a->count) :
				       COMPARE(a->order, b->order));
}

/* As in main@sh(2.5%), with the image only where it changes. */
static void
put_frame(struct top_view *view, const struct node *node, size_t *column)
{
	const struct frame *frame = node->frame, *caller = node->parent->frame;
	double share = top_view_share(view, self_of(node));
	bool is_cheap = !counts(view, self_of(node));
	bool is_dot = is_cheap && view->stat->skips_links;
	const char *image = frame->image->name;
	char figure[DIGITS_MAX] = "";
	size_t columns;

	if (is_dot ||
	    (caller != NULL &&
		compare_images(caller->image, frame->image) == 0))
		image = "";
	if (!is_cheap)
		snprintf(figure, sizeof(figure), "(%.1f%%)", share);
	columns = (is_dot ? 1 : top_view_name_columns(view, frame)) +
	    (image[0] != '\0') + top_columns(image, IMAGE_MAX) +
	    strlen(figure) + 1;
	if (*column > INDENT && *column + columns > view->columns) {
		if (--view->rows == 0)
			return;
		outbuf_printf(view->out, "\n%*s", INDENT, "");
		*column = INDENT;
	}
	*column += columns;
	if (is_dot)
		outbuf_puts(view->out, ".");
	else
		top_view_put_name(view->out, view, frame, TOP_NAME_MAX);
	outbuf_puts(view->out, image[0] != '\0' ? "@" : "");
	outbuf_escape_start(view->out, image, IMAGE_MAX);
	top_view_put(view, figure, share);
	outbuf_puts(view->out, " ");
}

static void
put_path(struct top_view *view, const struct node *node, size_t *column)
{
	if (node == view->root)
		return;
	put_path(view, node->parent, column);
	if (view->rows > 0)
		put_frame(view, node, column);
}

static void
put_tree_table(struct top_view *view)
{
	struct paths paths = { 0 };

	outbuf_puts(view->out, "%SAMP CALLTREE\n");
	if (!add_paths(&paths, view, view->root, 0))
		outbuf_fail(view->out, ENOMEM);
	if (paths.count > 0)
		qsort(paths.all, paths.count, sizeof(*paths.all), by_count);
	for (size_t i = 0; i < paths.count && view->rows > 0; i++) {
		size_t column = INDENT;

		top_view_put_share(view, paths.all[i].count);
		put_path(view, paths.all[i].end, &column);
		outbuf_puts(view->out, "\n");
		view->rows -= view->rows > 0;
	}
	free(paths.all);
}

void
stat_top_tree_write(struct outbuf *out, const struct profile *profile,
    const struct stat_style *stat)
{
	struct top_view view;

	if (top_view_start(&view, out, profile, stat,
		(struct tree_options){ .to_callees = true }))
		put_tree_table(&view);
	top_view_release(&view);
}
