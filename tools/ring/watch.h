/* SPDX-License-Identifier: BSD-2-Clause */
/* Keeps an input in a ring, and writes that when it is asked to. */
#pragma once

#include "tools/cli/options.h"

struct ring_request {
	struct options options;
	struct offset_in_time keep;
	uint64_t size; /* 0 if it was not given */
	double after;  /* seconds */
};

/* Returns a sysexits(3) status. */
int ring_watch(const char *log, const struct ring_request *request);
