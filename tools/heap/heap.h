/* The sampler of --allocations, which records what libpmcprobe.so sends. */
#ifndef HEAP_HEAP_H
#define HEAP_HEAP_H

#include "tools/record/recording.h"

int sample_heap(struct recording *recording);

#endif
