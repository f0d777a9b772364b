/* What pmcgraph is to do, once its command line has been found sound. */
#ifndef GRAPH_PLAN_H
#define GRAPH_PLAN_H

#include "tools/formats/formats.h"

#include "options.h"

/* It points to the wishes, and its view into itself. */
struct plan {
	const struct wishes *wishes;
	const struct options *options;
	const struct format *format;
	enum pairing pairing;
	unsigned selectors; /* as in a study */
	struct shape shape;
	struct pattern subject;
	struct view view; /* which has the profiles' names and facets too */
};

/* Returns an exit status. Release the plan whatever it is. */
int plan_make(struct plan *, const struct wishes *);
void plan_release(struct plan *);

#endif
