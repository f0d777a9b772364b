/*
 * What a flame graph draws: the first series and, in a comparison, beside it
 * the stacks of the base that have vanished, at the same scale of its measure.
 */
#ifndef TOOLS_FORMATS_FLAME_PANELS_H
#define TOOLS_FORMATS_FLAME_PANELS_H

#include "box_style.h"
#include "tools/formats/view.h"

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
bool panels_build(struct panels *, const struct report *, const struct view *,
    double width);
void panels_release(struct panels *);

#endif
