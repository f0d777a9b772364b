/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Event names from this machine's libpmc, for a log that was recorded on a
 * machine like it.
 */
#pragma once

#include "compat/hostpmc.h"
#include "pmclog.h"

/* Fails unless the part's CPU, version and any release are the host's. */
bool host_event_name(const struct host_pmc *host,
    const struct pmclog_part *part, uint32_t index,
    char name[PMCLOG_NAME_MAX + 1]);
