/* Tells a log from the files that people take for one, and names those. */
#ifndef LIBPMCLOG_FOREIGN_H
#define LIBPMCLOG_FOREIGN_H

#include "pmclog.h"

/* A file is no log unless one starts within this many bytes. */
#define FOREIGN_WINDOW ((size_t)64 * 1024)

/* No error, or PMCLOG_FAULT_NOT_A_LOG, for a file with this start. */
struct pmclog_error foreign_check(const uint8_t *bytes, size_t size);

#endif
