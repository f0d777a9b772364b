/* pmcstat -T: the leaf functions with most samples, and who called them. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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
	const char *name = frame->name;
	char suffix[DIGITS_MAX] = "";
	size_t left;

	if (stat->leaf_addresses) {
		name = "";
		snprintf(suffix, sizeof(suffix), "0x%" PRIx64,
		    frame->place.vaddr);
	} else if (stat->leaf_offsets && frame->named) {
		snprintf(suffix, sizeof(suffix), "+%#" PRIx64,
		    frame->place.vaddr - frame->function.start);
	}
	left = outbuf_escape_start(view->out, name,
	    TOP_NAME_MAX - strlen(suffix));
	outbuf_printf(view->out, "%s%*s", suffix,
	    (int)left + FUNCTION_COLUMNS - TOP_NAME_MAX, "");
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
		size_t columns = top_columns(caller->frame->name, TOP_NAME_MAX);
		char figure[DIGITS_MAX] = "";

		if (has_several)
			snprintf(figure, sizeof(figure), ":%.1f", share);
		if ((columns += 1 + strlen(figure)) > left) {
			outbuf_puts(view->out, MORE);
			return;
		}
		left -= columns;
		outbuf_puts(view->out, " ");
		outbuf_escape_start(view->out, caller->frame->name,
		    TOP_NAME_MAX);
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
		(struct tree_task){ .depth = stat->depth,
		    .direct_only = true,
		    .leaf_addresses = stat->leaf_addresses ||
			stat->leaf_offsets }))
		put_table(&view);
	free(view.root);
}
