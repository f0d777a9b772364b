/* What pmcgraph says on standard error about a finished study. */
#ifndef GRAPH_DIAGNOSTICS_H
#define GRAPH_DIAGNOSTICS_H

#include "load.h"

/* The exit status of a gate that has closed. sysexits(3) has none for that. */
#define EX_REGRESSION 1

/* Fails if the selectors and filters have left too little to show. */
int verdict_on_samples(struct gathering *);

/* The warnings, and unless it is to be quiet the summary. Returns a status. */
int verdict_on_names(struct gathering *);

/*
 * Fails if a row or the whole has grown, beyond noise, by more than `most`
 * percent of the base's whole; or if missing names could hide that.
 */
int verdict_on_changes(const struct report *, double most);

#endif
