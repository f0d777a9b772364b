/* Tells the recorder of a sampled block, or counts it as dropped. */
#ifndef PROBE_REPORT_H
#define PROBE_REPORT_H

#include "session.h"

/* It keeps errno. caller is the return address of the hook. */
void report_block(struct pace, const void *block, uint64_t samples,
    uintptr_t caller);

#endif
