/* The directory of the cache: it adds files, and evicts the least recently
 * sampled. */
#ifndef RECORD_FILES_CACHEDIR_H
#define RECORD_FILES_CACHEDIR_H

#include "libimage/sysroot/filecache.h"

#define CACHE_NAME_SIZE (BUILD_ID_MAX + sizeof(".debug"))

/* Start one with its path and its limit. */
struct cache_dir {
	char *path;
	uint64_t limit;	 /* in bytes */
	bool has_failed; /* the user has been warned, and no more is stored */
};

/* An open file that is to be stored. */
struct cache_entry {
	char name[CACHE_NAME_SIZE];
	int fd;
	uint64_t size;
	struct timespec modified;
};

/*
 * Marks the file `name` as just sampled. Returns false if the cache lacks it,
 * or has it in fewer than `size` bytes, as when that copy was stripped.
 */
bool cache_dir_refresh(const struct cache_dir *directory, const char *name,
    uint64_t size);

/* Makes room for `entry` and copies it, unless it has changed or is too large.
 */
void cache_dir_store(struct cache_dir *directory,
    const struct cache_entry *entry);

/* Evicts what is past the limit, which may be lower than the last recorder's.
 */
void cache_dir_finish(const struct cache_dir *directory);

#endif
