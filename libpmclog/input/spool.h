/* Two passes need a plain file, so pipes and compressed logs are copied. */
#ifndef LIBPMCLOG_INPUT_SPOOL_H
#define LIBPMCLOG_INPUT_SPOOL_H

#include "pmclog.h"

/*
 * Copies fd, decompressed, to a nameless file, and returns that, or -1 with the
 * error. If the compressed stream breaks, what came before is returned and the
 * error is a PMCLOG_FAULT_COMPRESSION. Of what is plainly no log or archive,
 * only the start is copied.
 */
int spool(int fd, struct pmclog_watcher watcher, struct pmclog_error *error);

#endif
