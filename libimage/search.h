/*
 * The places in which a set seeks files, by the rules in docs/addresses.md.
 * Calls that return an int give 0 or an errno value.
 */
#ifndef LIBIMAGE_SEARCH_H
#define LIBIMAGE_SEARCH_H

#include "root.h"

/* A directory under a root, or with none, of this machine. */
struct spot {
	const struct root *root;
	char *directory; /* without a trailing slash */
	char *from;	 /* the logged paths that it stands for, if any */
};

struct spots {
	struct spot *all;
	size_t count;
};

/* All zero has no places. */
struct search {
	struct spots roots, kernel_dirs, mapped, debug_dirs, jit_dirs;
	struct spots own; /* the roots that are to be freed */
};

int search_add_root(struct search *, const char *path);
int search_add_kernel_dir(struct search *, const char *directory);
int search_map_path(struct search *, const char *from, const char *to);

/* Adds a directory of this machine. */
int spots_add_directory(struct spots *, const char *directory);

/* The roots, or if there are none and it may serve, this machine. */
struct spots search_roots(const struct search *, bool host_may_serve);

void search_release(struct search *);

#endif
