/* Whether a log holds the whole run of a command, from its exec to its end. */
#ifndef LIBIMAGE_SELECT_WHOLERUN_H
#define LIBIMAGE_SELECT_WHOLERUN_H

#include "pmclog.h"

/*
 * Returns 1 if each part of `log` does, 0 if not, and -1 when memory runs out.
 * Only the events count that have a `series`; they have so many `samples`.
 */
int holds_whole_runs(const struct pmclog_file *log, const uint32_t *series,
    uint64_t samples);

#endif
