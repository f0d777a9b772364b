/* SPDX-License-Identifier: BSD-2-Clause */
/* Two passes need a plain file, so pipes and compressed logs are copied. */
#pragma once

#include "pmclog.h"

/*
 * Decompresses `fd` into an unlinked file, and returns that, or -1 with `error`
 * set. If the compressed stream is broken, returns what came before, with
 * PMCLOG_FAULT_COMPRESSION. Of what is clearly not a log or an archive, only
 * the start is copied.
 */
int spool(int fd, unsigned threads, struct pmclog_watcher watcher,
    struct pmclog_error *error);
