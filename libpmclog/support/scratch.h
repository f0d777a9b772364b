/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A scratch file is an unlinked temporary file for decompressed data. It limits
 * the disk space that a small input can claim.
 */
#pragma once

#include <limits.h>

#include "pmclog.h"

struct scratch {
	int fd; /* for the caller to close */
	uint64_t size;
	uint64_t room; /* the maximum size */
};

/* $TMPDIR, or its default. */
const char *scratch_directory(void);

/* Creates a scratch file in $TMPDIR. Returns false with errno set. */
bool scratch_open(struct scratch *scratch);

/* Creates a named file, for the caller to remove. Returns its fd, or -1. */
int scratch_create(char path[PATH_MAX]);

/* No error if input_size bytes of input may decompress to size bytes. */
struct pmclog_error scratch_check_expansion(uint64_t size, uint64_t input_size);

/* Appends bytes, within the limits. input_size is the input read so far. */
struct pmclog_error scratch_append(struct scratch *scratch, const void *bytes,
    size_t size, uint64_t input_size);
