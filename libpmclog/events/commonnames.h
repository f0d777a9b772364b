/* The most sampled events of x86, by their indexes in libpmc's tables. */
#ifndef LIBPMCLOG_EVENTS_COMMONNAMES_H
#define LIBPMCLOG_EVENTS_COMMONNAMES_H

#include <stdint.h>

/* The name that FreeBSD 13.2 and 15.1 both give an index, or NULL. */
const char *common_event_name(const char *cpuid, uint32_t index);

#endif
