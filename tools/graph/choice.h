/* The format that a command line asks for. */
#ifndef GRAPH_CHOICE_H
#define GRAPH_CHOICE_H

#include "tools/formats/formats.h"

#include "options.h"

/* Returns NULL, and has said why, if there is none that fits all the wishes. */
const struct format *choose_format(const struct graph_options *);

#endif
