/* The keys of the top view. */
#ifndef STAT_LIVE_KEYS_H
#define STAT_LIVE_KEYS_H

#include "screen.h"

/* What they choose, besides the style and the view. All zero is the start. */
struct controls {
	bool quits, is_paused, accumulates;
	bool awaits_mode; /* the last key was c */
};

/*
 * Leaves its effect in the screen's message. groups are those that are shown.
 */
void keys_press(struct controls *, struct screen *, const struct table *groups,
    char key);

#endif
