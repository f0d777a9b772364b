/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Colours go by the kind of image, or in a pair by how the two counts differ.
 */
#include <math.h>
#include <stdio.h>

#include "libpmclog/support/array.h"
#include "tools/formats/caption.h"
#include "tools/formats/comparison.h"
#include "tools/formats/phrases.h"
#include "tools/report/report.h"

#include "panels.h"

#define NO_IMAGE (PMCIMAGE_JIT + 1)

#define PLAIN "#e6e6e6"
#define NOISE "#dcdcdc"
#define CONTEXT "#f4f4f4"

/* How many times the ratio of all gets the full colour. */
#define RATIO_STRONGEST 4

/* Hues that the colour-blind tell apart too. A shade goes with a name. */
static const char *const shades[][3] = {
	[PMCIMAGE_USER] = { "#93c7ec", "#84bde6", "#a4d1f1" },
	[PMCIMAGE_KERNEL] = { "#f6a565", "#f29855", "#f9b37a" },
	[PMCIMAGE_MODULE] = { "#f1dd6f", "#ead35a", "#f6e688" },
	[PMCIMAGE_JIT] = { "#8fd4bd", "#7fccb1", "#a1dcc8" },
	[NO_IMAGE] = { "#d0d0d0", "#d0d0d0", "#d0d0d0" },
};

const struct swatch *
box_style_legend(const struct report *report)
{
	static const struct swatch legends[][6] = {
		[PAIRING_NONE] = { { "kernel", "#f6a565" },
		    { "module", "#f1dd6f" }, { "user", "#93c7ec" },
		    { "JIT", "#8fd4bd" }, { "no image", "#d0d0d0" } },
		[PAIRING_BASE] = { { "grown", "#ff6464" },
		    { "shrunk", "#649cff" }, { "within noise", NOISE },
		    { "new or vanished path", CONTEXT, true },
		    { "leads to a vanished path", CONTEXT } },
		[PAIRING_DIVISOR] = { { "higher", "#ff6464" },
		    { "lower", "#649cff" },
		    { "within sampling noise", NOISE } },
	};

	return (legends[report->options->pairing]);
}

static struct change
change_in(const struct box_style *style, const struct box *box)
{
	if (!report_has_base(style->report))
		return (change_of(style->report, box->count, box->other));
	if (style->is_base_only)
		return (change_of_stacks(style->report,
		    (struct stack_range){ 0 }, box->stacks));
	return (change_of_stacks(style->report, box->stacks, box->others));
}

/* It only leads to stacks that the new logs lack. */
static bool
is_context(const struct box_style *style, const struct box *box)
{
	return (style->is_base_only && box->other > 0);
}

bool
box_is_one_sided(const struct box_style *style, const struct box *box)
{
	return (report_has_base(style->report) && box->frame != NULL &&
	    box->other == 0);
}

void
box_style_fit(struct box_style *style, const struct boxes *boxes)
{
	for (size_t i = 0; report_is_paired(style->report) && i < boxes->count;
	     i++) {
		struct change change = change_in(style, &boxes->all[i]);

		if (!change.is_noise && !is_context(style, &boxes->all[i]))
			style->strongest = fmax(style->strongest,
			    fabs(change.points));
	}
}

const char *
box_style_name(const struct box_style *style, const struct box *box)
{
	if (box->frame != NULL)
		return (box->frame->name);
	return (style->is_base_only ? "vanished" : "all");
}

static const char *
shade_of(const struct frame *frame)
{
	const char *const *kind =
	    shades[frame->image == NULL ? NO_IMAGE : frame->image->kind];
	unsigned sum = 0;

	if (frame_is_label(frame))
		return (PLAIN);
	for (const char *at = frame->name; *at != '\0'; at++)
		sum += (unsigned char)*at;
	return (kind[sum % nitems(shades[0])]);
}

/* From 0 to 1. */
static double
strength_of(const struct box_style *style, const struct box *box,
    struct change change)
{
	const struct series *series = style->report->series;
	double times;

	if (report_has_base(style->report))
		return (sqrt(fabs(change.points) / style->strongest));
	times = ratio_of(style->report, box->count, box->other) /
	    ratio_of(style->report, series[0].total, series[1].total);
	return (fmin(1, fabs(log(times) / log(RATIO_STRONGEST))));
}

static struct colour
colour_called(const char *text)
{
	struct colour colour;

	snprintf(colour.text, sizeof(colour.text), "%s", text);
	return (colour);
}

struct colour
box_style_colour(const struct box_style *style, const struct box *box)
{
	struct colour colour;
	struct change change;
	uint8_t pale;

	if (box->frame == NULL)
		return (colour_called(PLAIN));
	if (!report_is_paired(style->report))
		return (colour_called(shade_of(box->frame)));
	if (is_context(style, box))
		return (colour_called(CONTEXT));
	if ((change = change_in(style, box)).is_noise)
		return (colour_called(NOISE));
	pale = (uint8_t)(212 - 112 * strength_of(style, box, change));
	snprintf(colour.text, sizeof(colour.text), "#%02x%02x%02x",
	    change.points > 0 ? 255 : pale,
	    change.points > 0 ? pale : (uint8_t)(90 + 2 * pale / 3),
	    change.points > 0 ? pale : 255);
	return (colour);
}

static void
put_values(struct outbuf *out, const struct report *report,
    const struct box *box, struct change change)
{
	outbuf_printf(out, "; from %s to %s ",
	    amount_in_words(value_of(report, 1, box->other)).text,
	    amount_in_words(value_of(report, 0, box->count)).text);
	comparison_put_unit(out, report);
	outbuf_printf(out, ", %+.2f%% of the base", change.points);
}

static void
put_comparison(struct outbuf *out, const struct box_style *style,
    const struct box *box)
{
	const struct series *second = &style->report->series[1];
	struct change change = change_in(style, box);

	if (style->is_base_only) {
		outbuf_puts(out, " of the base; vanished");
	} else if (report_has_base(style->report) &&
	    style->report->comparison.measure != MEASURE_SHARE) {
		put_values(out, style->report, box, change);
	} else if (report_has_base(style->report)) {
		outbuf_printf(out, "; base %.2f%%, %+.2f points",
		    percent(box->other, second->total), change.points);
	} else {
		outbuf_puts(out, "; ");
		outbuf_escape(out, DIALECT_XML, second->event);
		outbuf_printf(out, " %.2f%%",
		    percent(box->other, second->total));
		if (box->other > 0)
			outbuf_printf(out, ", ratio %.3g",
			    ratio_of(style->report, box->count, box->other));
	}
	if (change.is_noise && box->frame != NULL)
		outbuf_puts(out, ", within noise");
}

void
box_style_put_figures(struct outbuf *out, const struct box_style *style,
    const struct box *box)
{
	outbuf_puts(out, " (");
	describe_count(out, &style->report->series[style->is_base_only],
	    box->count);
	if (is_context(style, box))
		outbuf_puts(out, " of the base, in stacks that have vanished");
	else if (report_is_paired(style->report))
		put_comparison(out, style, box);
	outbuf_puts(out, ")");
}

/* In a reversed graph, the leaves stand on the root, or on the label frames. */
static void
put_self(struct outbuf *out, const struct box_style *style,
    const struct box *box)
{
	const struct report_options *options = style->report->options;
	const struct stack *first = box->stacks.all;
	uint64_t self = first->depth == box->level ? first->count : 0;

	if (options->reversed)
		self = box->level == 1 + options->label_count ? box->count : 0;
	outbuf_puts(out, "\nself: ");
	describe_count(out, &style->report->series[style->is_base_only], self);
}

static void
put_fate(struct outbuf *out, const struct box_style *style,
    const struct frame *frame)
{
	static const char *const fates[2][2] = {
		{ "new: the base does not have this function",
		    "new path: the base has this function under other callers" },
		{ "vanished: only the base has this function",
		    "vanished path: the function is still sampled under other callers" },
	};
	size_t index = frame - style->report->profile.frames.all;

	outbuf_printf(out, "\n%s",
	    fates[style->is_base_only][style->others[index].total > 0]);
}

/* A frame of a comparison stands for its name, in any image. */
void
box_style_put_places(struct outbuf *out, const struct box_style *style,
    const struct box *box)
{
	const struct frame *frame = box->frame;

	if (frame == NULL || frame_is_label(frame))
		return;
	put_self(out, style, box);
	if (box_is_one_sided(style, box))
		put_fate(out, style, frame);
	if (frame->image == NULL)
		return;
	if (inference_of(frame) != NULL)
		outbuf_printf(out, "\n%s from the call in its caller",
		    inference_of(frame));
	if (report_has_base(style->report))
		return;
	outbuf_puts(out, "\n");
	outbuf_escape(out, DIALECT_XML, frame->image->path);
	if (frame->function.position.file != NULL) {
		outbuf_puts(out, "\n");
		outbuf_escape(out, DIALECT_XML, frame->function.position.file);
	}
}
