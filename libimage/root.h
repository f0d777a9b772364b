/* Paths from a log, followed inside a directory as if that were /. */
#ifndef LIBIMAGE_ROOT_H
#define LIBIMAGE_ROOT_H

#include <limits.h>

/*
 * Gives the name on this machine of a path under root, with its symbolic links
 * followed inside root. With a NULL root, path is that name already. Returns 0
 * or an errno value.
 */
int root_resolve(const char *root, const char *path, char file[PATH_MAX]);

/* Opens a regular file; anything else, a FIFO above all, fails with ENOEXEC. */
int root_open_regular(const char *file);

#endif
