/* SPDX-License-Identifier: BSD-2-Clause */
/* Passes on the event names and clock rates that a log was given. */
#pragma once

#include "pmclog.h"

/*
 * Gives `extract`, which has some of the records of `whole`, the names of its
 * events and its clock rates. Fails only if out of memory.
 */
bool file_supply_from(struct pmclog_file *extract,
    const struct pmclog_file *whole);
