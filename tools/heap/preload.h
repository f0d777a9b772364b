/*
 * The environment in which a command and its children load the probe and
 * report.
 */
#ifndef HEAP_PRELOAD_H
#define HEAP_PRELOAD_H

#include "tools/probe/protocol.h"

/* Changes the recorder's own. Returns an exit status. */
int preload_probe(struct probe_terms);

#endif
