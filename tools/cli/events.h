/* Chooses the event whose samples a profile counts. */
#ifndef CLI_EVENTS_H
#define CLI_EVENTS_H

#include "input.h"

/*
 * Finds the event with a name or number, or with NULL the one with most
 * samples, and says so if there were others. Returns an exit status.
 */
int events_choose(const struct input *, const char *word,
    const struct pmclog_event **);

#endif
