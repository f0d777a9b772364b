/* SPDX-License-Identifier: BSD-2-Clause */
/* Tries the files that could be an image, in order. */
#pragma once

#include "catalog.h"
#include "noted.h"

struct image_request {
	const char *path;
	const char *directory; /* the kernel's, for a bare name; or empty */
	struct image_constraints wanted;
	const struct catalog *catalog; /* if the log is in an archive */
	const struct noted *noted;     /* its symbols, if it has no file */
};

/* Fails only if out of memory. */
bool find_image(struct pmcimage *image, const struct image_request *request);

/* Whether a search for the JIT file `name` could find anything. */
bool may_find_jit_file(const struct search *search,
    const struct catalog *catalog, const char *name);
