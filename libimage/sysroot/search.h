/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The directories in which a set searches for files, by the rules in
 * docs/addresses.md. Functions that return an int give 0 or an errno value.
 */
#pragma once

#include "pmcimage.h"

#include "debuginfod.h"
#include "root.h"

/* A directory under a root, or on this machine if `root` is NULL. */
struct search_dir {
	const struct root *root;
	char *directory; /* without a trailing slash */
	char *from;	 /* the logged paths that it stands for, if any */
};

struct search_dirs {
	struct search_dir *all;
	size_t count;
};

/* pid -> the path of its root on the recording machine, empty for / */
struct jail_roots {
	struct jail_root {
		int32_t pid; /* or PMCIMAGE_ANY_PID */
		char *path;
	} * all;
	size_t count;
};

int jail_roots_add(struct jail_roots *roots, int32_t pid, const char *path);

/* The first that was added for `pid`, or NULL. */
const char *jail_roots_find(const struct jail_roots *roots, int32_t pid);
void jail_roots_release(struct jail_roots *roots);

/*
 * All zero has no places. A root with only debug files is among debug_dirs, and
 * not among roots, so this machine's files are still used beside it.
 */
struct search {
	struct search_dirs roots, kernel_dirs, mapped, debug_dirs, jit_dirs;
	struct search_dirs all_roots; /* both kinds, and then this machine */
	struct downloader downloader;
	struct search_dirs own; /* the roots that are to be freed */
	struct jail_roots jails;
	char *cache;	      /* the user's, or NULL */
	char *tarball_copies; /* a directory in that cache, or NULL */
	bool trusts_files;    /* they are not checked against the chains */
};

/* Adds the user's cache, if there is one and it is private. */
int search_add_cache(struct search *search);

/* As pmcimage_set_keep_tarballs(). */
int search_keep_tarballs(struct search *search);

int search_add_root(struct search *search, const char *path);
int search_add_kernel_dir(struct search *search, const char *directory);
int search_map_path(struct search *search, const char *from, const char *to);
int search_add_jail(struct search *search, int32_t pid, const char *directory);

/* Whether a path is under a directory that search_map_path() was given. */
bool search_maps(const struct search *search, const char *path);

/*
 * A root may be one jail's tree, as copy/jails/www is for /jails/www/bin/sh.
 * Returns the rest of such a path, or NULL. At least two components must match.
 */
const char *path_within_root(const struct root *root, const char *path);

/* Adds a directory of this machine. */
int search_dirs_add(struct search_dirs *dirs, const char *directory);

/* The roots; or if there are none and `host_may_serve`, this machine. */
struct search_dirs search_roots(const struct search *search,
    bool host_may_serve);

/* As search_roots(), with the roots that have only debug files too. */
struct search_dirs search_debug_roots(const struct search *search,
    bool host_may_serve);

/* The roots that the user gave, of both kinds. */
static inline struct search_dirs
search_given_roots(const struct search *search)
{
	return (search_debug_roots(search, false));
}

void search_release(struct search *search);
