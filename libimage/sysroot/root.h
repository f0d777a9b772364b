/*
 * Paths from a log, followed inside a directory or a tarball as if that were /.
 * Under a NULL root, a path is this machine's and links lead anywhere. Calls
 * return 0 or an errno value.
 */
#ifndef LIBIMAGE_SYSROOT_ROOT_H
#define LIBIMAGE_SYSROOT_ROOT_H

#include <limits.h>

#include "libimage/elf/blob.h"

struct root {
	char *name; /* without a trailing slash, so / is empty */
	struct tarball *tarball;
	bool is_from_user; /* as the recording machine's, by the user */
};

/* Release the root even on an error. */
int root_open(struct root *root, const char *path);
void root_release(struct root *root);

/*
 * Finds a regular file; anything else, a FIFO above all, is ENOEXEC. The blob's
 * name is the root's and then the path within it. Release it even on an error.
 */
int root_find(const struct root *root, const char *path, struct blob *blob);

int root_check_directory(const struct root *root, const char *path);

#endif
