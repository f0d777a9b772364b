/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The user's cache of the files that pmclog-record has sampled. A file is known
 * by its build id, or with none by its size and checksum.
 */
#pragma once

#include "libimage/elf/elflayout.h"

/* What identifies a file that has no build id. A size of 0 means no stamp. */
struct file_stamp {
	uint64_t size;
	uint64_t inode;
	uint64_t changed; /* its inode's time, in nanoseconds since 1970 */
	uint64_t crc;	  /* of all its bytes */
};

/* Reads the whole of `blob`. Returns false if that fails. */
bool file_stamp_read(struct file_stamp *stamp, const struct blob *blob);

/* Reads `blob` only if it has the size of `stamp` and another inode or time. */
bool file_stamp_matches(const struct file_stamp *stamp,
    const struct blob *blob);

/* The name of a file in the cache. Its debug file adds ".debug". */
struct cache_key {
	char
	    text[BUILD_ID_MAX + 1]; /* empty if the file cannot be identified */
};

/* `build_id` is in hex, or empty to use `stamp`. */
struct cache_key cache_key_of(const char *build_id,
    const struct file_stamp *stamp);

/*
 * The path of the cache, which may not exist, to free. It is empty if the
 * environment gives none, and NULL if out of memory.
 */
char *cache_directory(void);

/* Whether `directory` belongs to this user, and no one else may write there. */
bool cache_is_private(const char *directory);
