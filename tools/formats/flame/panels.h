/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What a flame graph draws: a panel of the first series and, in a comparison,
 * one of the stacks that only the base has, at the same scale.
 */
#pragma once

#include "libimage/profile/frames.h"
#include "tools/formats/view.h"

/* One box for each path from the root, measured in the counts of its stacks. */

struct box {
	const struct frame *frame; /* NULL for the root */
	uint32_t level;		   /* the root's is 0 */
	uint64_t start, count;
	uint64_t other; /* the count of the same path among the others */
	struct stack_range stacks, others; /* those that have the path */
};

/* All zero is none. */
struct boxes {
	/* Each followed by its callees, left to right. To free. */
	struct box *all;
	size_t count;
	uint32_t levels;
	uint64_t least; /* boxes with less were left out; 1 if none was */
};

struct box_options {
	const struct frames *frames;
	struct stack_range stacks, others;
	uint64_t least;
	/*
	 * The narrowest are dropped too, until the costs add up to less than
	 * this.
	 */
	size_t budget;
	size_t (*cost)(void *context, const struct box *);
	void *context;
};

/* What decides a box's colour and tooltip. */

struct box_style {
	const struct report *report;
	/* The boxes are the base's, of the stacks that the other side lacks. */
	bool is_base_only;
	const struct score
	    *others;	  /* of each frame, on the other side of a comparison */
	double strongest; /* the change, in points, that gets the full colour */
};

struct panel {
	struct boxes boxes; /* the second may have none */
	struct box_style style;
	uint64_t start; /* the counts of the panel before it */
	double left;	/* as a fraction of the width */
	double scale;	/* that fraction for one count */
};

struct panels {
	struct panel all[2];
	uint64_t faint;		 /* base-only samples that are not drawn */
	struct stack *base_only; /* the second panel's stacks */
	struct score *scores[2]; /* of each side of a comparison */
	uint32_t levels;
};

/*
 * `width` is in pixels. Returns false if out of memory. Release `panels` either
 * way.
 */
bool panels_build(struct panels *panels, const struct report *report,
    const struct view *view, double width);
void panels_release(struct panels *panels);

/* As in #93c7ec. */
struct colour {
	char text[8];
};

/* An entry of the legend. */
struct swatch {
	const char *label;
	const char *colour;
	bool is_dashed;
};

/* The legend ends with an entry that has no label. */
const struct swatch *box_style_legend(const struct report *report);

/* Sets the strongest change. */
void box_style_fit(struct box_style *style, const struct boxes *boxes);

/* Whether only one side of a comparison has the path of `box`. */
bool box_is_one_sided(const struct box_style *style, const struct box *box);

const char *box_style_name(const struct box_style *style,
    const struct box *box);
struct colour box_style_colour(const struct box_style *style,
    const struct box *box);

/*
 * The tooltip's first line is the name, and then the figures in brackets, as
 * graph.js expects. The other lines have its self count, and say where the code
 * lies.
 */
void box_style_put_figures(struct outbuf *out, const struct box_style *style,
    const struct box *box);
void box_style_put_places(struct outbuf *out, const struct box_style *style,
    const struct box *box);
