/* Which events of each log are shown, and in which series. */
#ifndef GRAPH_SERIES_H
#define GRAPH_SERIES_H

#include "tools/command/input.h"

#include "plan.h"

/* A log while it is read. */
struct reading {
	struct input input;
	struct selection selection;
	bool is_base;
	uint32_t *series; /* of each event; to free */
};

/*
 * Gives an event the same name in this log as in the earlier ones, where they
 * have the same number for it and one has no certain name. Returns an exit
 * status.
 */
int series_share_names(struct reading *, struct report *);

/*
 * Sets the reading's series, and lists new ones in the study. Events of several
 * logs are matched by name. Returns an exit status.
 */
int series_assign(struct reading *, struct report *, const struct plan *);

#endif
