/* SPDX-License-Identifier: BSD-2-Clause */
/* The sampler of --allocations, which records what libpmcprobe.so sends. */
#pragma once

#include "tools/record/recording.h"

int sample_heap(struct recording *recording);
