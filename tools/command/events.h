/* The events that a command works on. Calls return exit statuses. */
#ifndef COMMAND_EVENTS_H
#define COMMAND_EVENTS_H

#include "libimage/profile/labels.h"
#include "libimage/select/selection.h"

#include "input.h"

/* Marks those with these names or numbers, by index, in an array to free. */
int events_select(const struct input *input, const struct words *words,
    bool **marked);

/* Lists them with their samples, under a note. */
void events_list(const struct input *input);

/* Those with selected samples, most first. */
struct ranking {
	const struct pmclog_event *first[SERIES_MAX];
	size_t count; /* which may be more than are kept */
};

/* A sole candidate is taken on trust, which saves a pass over the log. */
int events_rank(struct ranking *ranking, const struct input *input,
    const struct selection *selection, unsigned jobs);

/* Says why a ranking is empty. */
int events_fail_for_none(const struct input *input,
    const struct selection *selection, const struct options *options);

#endif
