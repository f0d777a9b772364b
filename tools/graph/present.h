/* Carries out a plan. */
#ifndef GRAPH_PRESENT_H
#define GRAPH_PRESENT_H

#include "plan.h"

/* Returns an exit status. */
int present(const struct plan *);

#endif
