/* What a box of a flame graph says, by its colour and in its tooltip. */
#ifndef TOOLS_FORMATS_FLAME_BOX_STYLE_H
#define TOOLS_FORMATS_FLAME_BOX_STYLE_H

#include "tools/report/report.h"

#include "boxes.h"
#include "tools/formats/outbuf.h"

struct look {
	const struct report *report;
	/* The boxes are the base's, of the stacks that the other side lacks. */
	bool is_base_only;
	double strongest; /* the change, in points, that gets the full colour */
};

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
const struct swatch *look_legend(const struct report *);

/* Sets the strongest change. */
void look_over(struct look *, const struct boxes *);

const char *look_name(const struct look *, const struct box *);
struct colour look_colour(const struct look *, const struct box *);

/*
 * The tooltip's first line is the name, and then the figures in brackets, as
 * flame.js expects. The other lines say where the code lies.
 */
void look_put_figures(struct outbuf *, const struct look *, const struct box *);
void look_put_places(struct outbuf *, const struct look *, const struct box *);

#endif
