/*
 * The boxes of a flame graph: one for each path from the root, measured in
 * samples.
 */
#ifndef FORMATS_BOXES_H
#define FORMATS_BOXES_H

#include "tools/profile/profile.h"

struct box {
	const struct frame
	    *frame;	/* NULL in the root's, which has all samples */
	uint32_t level; /* the root's is 0 */
	uint64_t start, count;
};

struct boxes {
	struct box
	    *all; /* each followed by its callees, left to right; to free */
	size_t count;
	uint32_t levels;
	uint64_t least; /* boxes with fewer samples were left out */
};

/*
 * Leaves out the narrowest boxes if all would not fit in about that many bytes
 * of SVG. Returns false when memory runs out.
 */
bool boxes_lay_out(struct boxes *, const struct profile *, size_t bytes);

#endif
