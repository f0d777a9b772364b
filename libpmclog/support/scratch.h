/*
 * A scratch file holds what has been decompressed. It has no name, and bounds
 * what a small input can make it take.
 */
#ifndef LIBPMCLOG_SUPPORT_SCRATCH_H
#define LIBPMCLOG_SUPPORT_SCRATCH_H

#include <limits.h>

#include "pmclog.h"

struct scratch {
	int fd; /* for the caller to close */
	uint64_t size;
	uint64_t room;
};

/* $TMPDIR, or its default. */
const char *scratch_directory(void);

/* Makes one in $TMPDIR. Returns false with errno set. */
bool scratch_open(struct scratch *);

/* Just the file, with a name for the caller to remove. Fails with -1. */
int scratch_create(char path[PATH_MAX]);

/* Whether so many bytes of input may unpack to that size. */
struct pmclog_error scratch_check_expansion(uint64_t size, uint64_t taken);

struct pmclog_error scratch_append(struct scratch *, const void *bytes,
    size_t size, uint64_t taken);

#endif
