/* Passes on the event names and clock rates that a log was given. */
#ifndef LIBPMCLOG_FILE_SUPPLY_H
#define LIBPMCLOG_FILE_SUPPLY_H

#include "pmclog.h"

/*
 * Gives `extract`, which has some of the records of `whole`, the names of its
 * events and its clock rates. Fails only when memory runs out.
 */
bool file_supply_from(struct pmclog_file *extract,
    const struct pmclog_file *whole);

#endif
