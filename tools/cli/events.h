/* The events that a command works on. Calls return exit statuses. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "tools/profile/selection.h"

#include "input.h"

/* Marks those with these names or numbers, by index, in an array to free. */
int events_select(const struct input *, const struct words *, bool **marked);

/*
 * Finds the one with most selected samples, for a profile, and says so if there
 * were others.
 */
int events_choose(const struct input *, const struct selection *,
    const struct options *, const struct pmclog_event **);

#endif
