/* Says what a written ring held, and how far the samples of each CPU reach. */
#ifndef RING_REACH_H
#define RING_REACH_H

#include "ring.h"

void reach_report(const struct ring *, const char *name);

#endif
