/* Carries out a plan. */
#ifndef GRAPH_WRITE_H
#define GRAPH_WRITE_H

#include "plan.h"

/* Returns an exit status. */
int present(const struct plan *);

#endif
