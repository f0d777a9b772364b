/* What pmcgraph is to do, once its command line has been found sound. */
#ifndef GRAPH_PLAN_H
#define GRAPH_PLAN_H

#include "tools/formats/formats.h"

#include "options.h"

/* It points to the wishes, and its view into itself. */
struct plan {
	const struct graph_options *graph;
	const struct options *options;
	const struct format *format;
	enum pairing pairing;
	unsigned selectors; /* as in a study */
	struct report_options shape;
	struct pattern subject;
	struct view view; /* which has the profiles' names and facets too */
};

/* Returns an exit status. Release the plan whatever it is. */
int plan_make(struct plan *, const struct graph_options *);
void plan_release(struct plan *);

#endif
