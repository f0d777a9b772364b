/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Looks up a logged path in a directory or a tarball as if that were /. With a
 * NULL root, the path is this machine's and links may lead anywhere. Functions
 * return 0 or an errno value.
 */
#pragma once

#include <limits.h>

#include "libimage/elf/blob.h"

struct root {
	char *name; /* without a trailing slash, so / is empty */
	struct tarball *tarball;
	bool is_from_user; /* the user says it is the recording machine's */
};

/* `copies` is as for tarball_open(). Release the root even after an error. */
int root_open(struct root *root, const char *path, const char *copies);
void root_release(struct root *root);

/*
 * Finds a regular file; anything else, such as a FIFO, is ENOEXEC. The blob's
 * name is the root's name followed by the path. Release `blob` even after an
 * error.
 */
int root_find(const struct root *root, const char *path, struct blob *blob);

int root_check_directory(const struct root *root, const char *path);

/* Whether `root` has some debug files, and no program or library. */
int root_has_only_debug_files(const struct root *root, bool *answer);
