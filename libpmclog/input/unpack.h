/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Decompresses files that were joined with cat, each compressed in its own way
 * or not at all. The result does not depend on how the input is split, except
 * for how much of corrupt data a decompressor returns before it notices.
 */
#pragma once

#include "libpmclog/support/queue.h"
#include "pmclog.h"

#include "codec.h"

/* Start with all zero. */
struct unpacker {
	struct queue input; /* for the caller to fill */
	bool at_end;	    /* the caller has no more */
	/* PMCLOG_FAULT_COMPRESSION or PMCLOG_FAULT_MEMORY ends the output. */
	enum pmclog_fault fault;
	struct decoder *decoder; /* while inside a compressed file */
	size_t plain_left;	 /* of the record that is being copied */
	enum {
		UNPACK_AFTER_RECORD,
		UNPACK_AFTER_FILE,
		UNPACK_AFTER_JUNK
	} place;
};

/* Returns how many bytes it wrote: fewer than `size` if it needs more input. */
size_t unpack(struct unpacker *unpacker, uint8_t *buffer, size_t size);

void unpacker_release(struct unpacker *unpacker);
