/*
 * What a flame graph draws: the first series and, in a comparison, beside it
 * the stacks of the base that have vanished, at the same scale of its measure.
 */
#ifndef FORMATS_FLAME_TOWERS_H
#define FORMATS_FLAME_TOWERS_H

#include "flamelook.h"
#include "tools/formats/view.h"

struct tower {
	struct boxes boxes; /* none if nothing has vanished */
	struct look look;
	uint64_t start; /* the counts of the tower before it */
	double left;	/* where it begins, and */
	double scale;	/* what a count takes, of the whole width */
};

struct towers {
	struct tower all[2];
	uint64_t faint; /* of the base, what has vanished but is not drawn */
	struct stack *vanished; /* to which the second tower's boxes point */
	uint32_t levels;
};

/* For so many pixels. It fails for want of memory. Release them either way. */
bool towers_build(struct towers *, const struct study *, const struct view *,
    double width);
void towers_release(struct towers *);

#endif
