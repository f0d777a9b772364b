/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The images in an archive's manifest. Each line records what the search found,
 * so that the log is placed as it was, and names the members with its files.
 */
#pragma once

#include <stdio.h>

#include "image.h"

/* It points into the log. */
struct catalog {
	const struct pmclog_file *log;
	int fd; /* of the archive; an image that outlives it needs a copy */
	struct listed *lines; /* sorted */
	size_t count;
	const char *const **jails; /* their lines */
	size_t jail_count;
	bool has_jit;
	/* If not, it has a jail's files under their paths within the jail. */
	bool tells_jails_apart;
};

/* These two fail only if out of memory. */
bool catalog_read(struct catalog *catalog, const struct pmclog_file *log,
    int fd);
bool catalog_try(const struct catalog *catalog, struct pmcimage *image,
    struct image_constraints wanted);

/*
 * A digest of all that the archive has for `path`, so that archives with equal
 * builds can share an image. It is never 0.
 */
uint64_t catalog_digest(const struct catalog *catalog, const char *path);

/*
 * Gives `image` the flaws that kept a JIT file out of the archive. Fails only
 * if out of memory.
 */
bool catalog_repeat_jit_flaws(const struct catalog *catalog,
    struct pmcimage *image);

bool catalog_has_jit_file(const struct catalog *catalog, const char *name);

/* Whether it has a file for a path that starts at the root of a jail. */
bool catalog_has_jailed_file(const struct catalog *catalog, const char *path);

/*
 * Adds the jail roots that the archive was packed with. Fails if out of memory.
 */
bool catalog_add_jails(const struct catalog *catalog, struct jail_roots *roots);

void catalog_release(struct catalog *catalog);

/* The manifest's words for the values of enums, by value and up to a NULL. */
extern const char *const catalog_kinds[], *const catalog_statuses[],
					      *const catalog_linkages[],
						  *const catalog_machines[];
