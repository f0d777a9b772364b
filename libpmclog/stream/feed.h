/* SPDX-License-Identifier: BSD-2-Clause */
/* For callers that poll a descriptor, and feed a stream from it. */
#pragma once

#include "pmclog.h"

/* Set `fd`, and zero the rest. */
struct feed_source {
	int fd;
	uint64_t offset;
	bool is_dry; /* the input has ended, and not just one log in it */
};

/*
 * Reads `source` once, and feeds `stream` the bytes or their end. The fault is
 * PMCLOG_FAULT_AGAIN if the read would block or was interrupted.
 */
struct pmclog_error feed_read(void *stream, struct feed_source *source);

enum fault_effect {
	FLAW_GOES_ON, /* more records may follow */
	FLAW_ENDS,    /* the records so far are valid */
	FAULT_ENDS    /* an error, or with no fault the plain end */
};

/* What `fault`, which `stream` has just given, means for its reader. */
enum fault_effect feed_effect_of(const void *stream, enum pmclog_fault fault);
