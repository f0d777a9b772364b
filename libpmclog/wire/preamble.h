/* SPDX-License-Identifier: BSD-2-Clause */
/* The header that `pmc record` puts before a log's first record. */
#pragma once

#include "pmclog.h"

/* Whether these bytes, four at least, are its first, in either byte order. */
bool preamble_starts(const uint8_t *bytes, size_t size);

/* The length of the header at bytes, or 0 if it does not end within size. */
size_t preamble_length(const uint8_t *bytes, size_t size);

/* Fills in what a part's header says of the machine. */
void preamble_describe(struct pmclog_part *part);

/*
 * A header gives an event's rate and name, but not its number. So this finds
 * the name only if no other event in a part's header has that rate.
 */
bool preamble_event_name(const struct pmclog_part *part, uint64_t rate,
    char name[PMCLOG_NAME_MAX + 1]);
