/*
 * Finds the root that a logged path starts at. The kernel logs a path under the
 * root of its process, which may have changed again when the recorder looks.
 */
#ifndef HWPMC_ROOTS_H
#define HWPMC_ROOTS_H

#include <stddef.h>

/* Roots that a process may have had. All zero is none. */
struct root_candidates {
	const char *all[3]; /* each is empty for / */
	size_t count;
};

/* Adds `root`, unless it is NULL or is there already. */
void roots_add(struct root_candidates *roots, const char *root);

/*
 * The only root, or the one under which `path` is the file at `host_path`,
 * which may be empty; or else the one under which it exists. NULL if that is
 * not clear.
 */
const char *roots_choose(const struct root_candidates *roots, const char *path,
    const char *host_path);

#endif
