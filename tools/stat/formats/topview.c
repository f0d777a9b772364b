/* SPDX-License-Identifier: BSD-2-Clause */
/* Starts a top view, and colours its figures. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "tools/formats/digits.h"

#include "topview.h"

/* With no terminal. */
#define PLAIN_COLUMNS 1035
#define PLAIN_ROWS 254

/* The header, a blank line and the heading. */
#define HEAD_LINES 3

/* Small enough that no sum of weighted samples overflows. */
#define WEIGHT_MAX (1 << 24)

static const char *
attribute_of(enum emphasis emphasis, double share)
{
	if (emphasis != EMPHASIS_COLOUR)
		return (emphasis == EMPHASIS_BOLD && share > 10 ? "1" : NULL);
	if (share > 5)
		return (share > 10 ? "31" : "33");
	return (share > 2.5 ? "32" : NULL);
}

void
top_view_put(const struct top_view *view, const char *figure, double share)
{
	const char *attribute = attribute_of(view->stat->emphasis, share);

	if (attribute == NULL || figure[0] == '\0')
		outbuf_puts(view->out, figure);
	else
		outbuf_printf(view->out, "\033[%sm%s\033[m", attribute, figure);
}

static double
share_of(uint64_t count, uint64_t whole)
{
	return (count == 0 ? 0 : 100.0 * (double)count / (double)whole);
}

double
top_view_share(const struct top_view *view, uint64_t count)
{
	return (share_of(count, view->root->count));
}

void
top_view_put_share(const struct top_view *view, uint64_t count)
{
	double share = top_view_share(view, count);
	char figure[DIGITS_MAX];

	snprintf(figure, sizeof(figure), "%5.1f", share);
	top_view_put(view, figure, share);
	outbuf_puts(view->out, " ");
}

static void
put_header(const struct top_view *view, const struct profile *profile,
    uint64_t samples, uint64_t unresolved)
{
	const struct stat_style *stat = view->stat;
	double share = share_of(samples, profile->samples);
	struct outbuf *out = view->out;
	char figure[DIGITS_MAX];

	outbuf_puts(out, stat->splits_events ? "PMC: " : "PMC: [");
	outbuf_escape(out, DIALECT_TERMINAL,
	    labels_at(&profile->labels, stat->counter)->event);
	if (stat->splits_events)
		outbuf_printf(out, ".%" PRIu32, stat->counter);
	else
		outbuf_puts(out, "]");
	outbuf_printf(out, " Samples: %" PRIu64 " ", samples);
	snprintf(figure, sizeof(figure), "(%.1f%%)", share);
	top_view_put(view, figure, share);
	outbuf_printf(out, " , %" PRIu64 " unresolved\n\n", unresolved);
}

/* Marks the groups that are shown, and returns their samples. */
static uint64_t
choose(bool *shown, const struct table *groups, const struct stat_style *stat)
{
	const char *event = labels_at(groups, stat->counter)->event;
	uint64_t samples = 0;

	for (uint32_t i = 0; i < groups->row_count; i++) {
		shown[i] = stat->splits_events ?
		    i == stat->counter :
		    strcmp(labels_at(groups, i)->event, event) == 0;
		samples += shown[i] ? groups->rows[i].count : 0;
	}
	return (samples);
}

static uint64_t
unresolved_samples(const struct profile *profile, const bool *shown)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.all[i];

		if (shown[stack->group] &&
		    !frame_has_file(&profile->frames.all[stack_leaf(stack)]))
			samples += stack->count;
	}
	return (samples);
}

/* Sets weights in the ratio of the rates. Returns false if one is not known. */
static bool
weigh(uint64_t *weights, const struct table *groups, const bool *shown)
{
	uint64_t highest = 0;

	for (uint32_t i = 0; i < groups->row_count; i++) {
		if (!shown[i] || groups->rows[i].count == 0)
			continue;
		if (labels_at(groups, i)->rate == 0)
			return (false);
		highest = MAX(highest, labels_at(groups, i)->rate);
	}
	for (uint32_t i = 0; i < groups->row_count; i++)
		weights[i] = MAX(1,
		    labels_at(groups, i)->rate / (highest / WEIGHT_MAX + 1));
	return (true);
}

bool
top_view_start(struct top_view *view, struct outbuf *out,
    const struct profile *profile, const struct stat_style *stat,
    struct tree_options task)
{
	bool *shown = array_new(profile->labels.row_count, sizeof(*shown));
	uint64_t *weights = array_new(profile->labels.row_count,
	    sizeof(*weights));
	uint32_t *functions = frames_functions(&profile->frames);
	uint64_t samples = 0, unresolved = 0;

	*view = (struct top_view){ .out = out,
		.stat = stat,
		.root = NULL,
		.columns = PLAIN_COLUMNS,
		.rows = PLAIN_ROWS };
	if (stat->columns > 0) {
		view->columns = stat->columns;
		view->rows = stat->lines > HEAD_LINES ?
		    stat->lines - HEAD_LINES :
		    0;
	}
	if (shown != NULL && weights != NULL && functions != NULL) {
		samples = choose(shown, &profile->labels, stat);
		unresolved = unresolved_samples(profile, shown);
		task.stacks = (struct stack_range){ .all = profile->stacks.all,
			.count = profile->stacks.count };
		task.functions = functions;
		task.groups = shown;
		if (weigh(weights, &profile->labels, shown))
			task.weights = weights;
		task.needs_file = true;
		view->root = tree_build(&profile->frames, &task);
	}
	free(shown);
	free(weights);
	free(functions);
	if (view->root == NULL ||
	    !short_names_build(&view->names, &profile->frames, true)) {
		outbuf_fail(out, ENOMEM);
		return (false);
	}
	put_header(view, profile, samples, unresolved);
	return (view->root->count > 0);
}

void
top_view_release(struct top_view *view)
{
	free(view->root);
	short_names_release(&view->names);
}

size_t
top_view_put_name(struct outbuf *out, const struct top_view *view,
    const struct frame *frame, size_t columns)
{
	if (view->stat->full_names)
		columns = SIZE_MAX;
	return (short_names_put(out, DIALECT_TERMINAL, &view->names, frame,
	    (struct name_room){ .wanted = columns, .most = columns }));
}

size_t
top_view_name_columns(const struct top_view *view, const struct frame *frame)
{
	struct outbuf scratch = { .fd = OUTBUF_IN_MEMORY };
	size_t columns = top_view_put_name(&scratch, view, frame, TOP_NAME_MAX);

	outbuf_fail(view->out, scratch.error);
	free(scratch.bytes);
	return (columns);
}
