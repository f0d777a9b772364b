/*
 * What a flame graph draws: the first series and, in a comparison, beside it
 * the stacks of the base that have vanished, at the same scale of its measure.
 */
#ifndef TOOLS_FORMATS_FLAME_PANELS_H
#define TOOLS_FORMATS_FLAME_PANELS_H

#include "libimage/profile/frames.h"
#include "tools/formats/view.h"

/*
 * The boxes of a flame graph: one for each path from the root, measured in the
 * counts of its stacks.
 */

struct box {
	const struct frame *frame; /* NULL in the root's, which has all */
	uint32_t level;		   /* the root's is 0 */
	uint64_t start, count;
	uint64_t other; /* the count of the same path among the others */
	struct stack_range stacks, others; /* the task's that have the path */
};

/* All zero is none. */
struct boxes {
	/* Each followed by its callees, left to right. To free. */
	struct box *all;
	size_t count;
	uint32_t levels;
	uint64_t least; /* boxes with less were left out; 1 if none was */
};

struct box_task {
	const struct frames *frames;
	struct stack_range stacks, others;
	uint64_t least;
	/* The narrowest are left out too, until the costs add up to less. */
	size_t budget;
	size_t (*cost)(void *context, const struct box *);
	void *context;
};

/* What a box of a flame graph says, by its colour and in its tooltip. */

struct look {
	const struct report *report;
	/* The boxes are the base's, of the stacks that the other side lacks. */
	bool is_base_only;
	double strongest; /* the change, in points, that gets the full colour */
};

struct panel {
	struct boxes boxes; /* none if nothing has vanished */
	struct look look;
	uint64_t start; /* the counts of the tower before it */
	double left;	/* where it begins, and */
	double scale;	/* what a count takes, of the whole width */
};

struct panels {
	struct panel all[2];
	uint64_t faint; /* of the base, what has vanished but is not drawn */
	struct stack *base_only; /* to which the second tower's boxes point */
	uint32_t levels;
};

/* For so many pixels. It fails for want of memory. Release them either way. */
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
};

/* Up to one with no label. */
const struct swatch *look_legend(const struct report *report);

/* Sets the strongest change. */
void look_over(struct look *look, const struct boxes *boxes);

const char *look_name(const struct look *look, const struct box *box);
struct colour look_colour(const struct look *look, const struct box *box);

/*
 * The tooltip's first line is the name, and then the figures in brackets, as
 * flame.js expects. The other lines say where the code lies.
 */
void look_put_figures(struct outbuf *out, const struct look *look,
    const struct box *box);
void look_put_places(struct outbuf *out, const struct look *look,
    const struct box *box);

#endif
