/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Stores files in a directory of the user's cache, and evicts those that were
 * used longest ago. A file's name is a cache_key, perhaps with ".debug".
 */
#pragma once

#include <limits.h>

#include "filecache.h"

#define CACHE_NAME_SIZE (BUILD_ID_MAX + sizeof(".debug"))
#define CACHE_DEFAULT_LIMIT ((uint64_t)2 << 30)

/* One more than a path may have, so that a cut one is still too long. */
struct cache_path {
	char text[PATH_MAX + 1];
};

struct cache_path cache_path_of(const char *directory, const char *name);

/* As mkdir -p, for this user alone. Sets errno if it fails. */
bool cache_make_directory(const char *directory);

/*
 * Marks the file `name` as just used. Returns false if `directory` lacks it,
 * or has it in fewer than `size` bytes, as when that copy was stripped.
 */
bool cache_refresh(const char *directory, const char *name, uint64_t size);

void cache_evict_down_to(const char *directory, uint64_t bytes);

/*
 * Makes the file `name` from what `fill` writes to `fd`, whole or not at all.
 * `fill` returns 0 or an errno value, as this does.
 */
int cache_store(const char *directory, const char *name,
    int (*fill)(int fd, const void *context), const void *context);
