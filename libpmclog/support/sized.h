/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Public structures that start with their size. The caller's may be of an older
 * release, and so shorter, or of a newer one.
 */
#pragma once

#include "array.h"
#include "error.h"

/* A larger size is taken for one that was not set. */
#define SIZED_MAX 4096

/* The size that the caller has set, or 0 if that is not valid. */
static inline size_t
sized_size(const void *theirs)
{
	size_t size = *(const size_t *)theirs;

	return (size >= sizeof(size) && size <= SIZED_MAX &&
		    size % sizeof(uint32_t) == 0 ?
		size :
		0);
}

/*
 * Copies the options `theirs`, or NULL, to the `size` bytes of `ours`. Members
 * that they lack are zero. Members that we lack must be zero.
 */
static inline struct pmclog_error
sized_read(void *ours, size_t size, const void *theirs)
{
	size_t given;

	memset(ours, 0, size);
	if (theirs == NULL)
		return (no_error());
	if ((given = sized_size(theirs)) == 0)
		return (options_error("the size of the options is not set"));
	for (size_t at = size; at < given; at++)
		if (((const char *)theirs)[at] != 0)
			return (options_error(NEEDS_NEWER_LIBRARY));
	memcpy(ours, theirs, MIN(size, given));
	return (no_error());
}

/* Fills the result `theirs`, but for its size. Fails if that is not valid. */
static inline bool
sized_write(void *theirs, const void *ours, size_t size)
{
	size_t given = sized_size(theirs);

	if (given == 0)
		return (false);
	memset(theirs, 0, given);
	memcpy(theirs, ours, MIN(size, given));
	*(size_t *)theirs = given;
	return (true);
}
