/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A tarball as a root. Compressed data has no random access, so it is read
 * once, and its ELF files are kept in a scratch file. Paths are from
 * path_tidy().
 */
#pragma once

#include "pmclog.h"

struct tarball;

/*
 * Unless `copies` is NULL, a large scratch file is kept in that directory for
 * the next time. Returns 0 or an errno value, as pmcimage_set_add_root(). Free
 * the tarball either way.
 */
int tarball_open(struct tarball **tarball, const char *path,
    const char *copies);
void tarball_free(struct tarball *tarball);

/* Returns 0, ENOENT, or ENOEXEC if it is not an ELF file. */
int tarball_find(const struct tarball *tarball, const char *path,
    struct pmclog_bytes *bytes);

/* As readlink(2), except that a missing path is EINVAL too. */
ssize_t tarball_read_link(const struct tarball *tarball, const char *path,
    char *target, size_t size);

bool tarball_has_directory(const struct tarball *tarball, const char *path);

/* The path of the ELF file after `previous`, or the first for NULL; or NULL. */
const char *tarball_next_elf(const struct tarball *tarball,
    const char *previous);
