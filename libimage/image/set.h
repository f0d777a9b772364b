/* SPDX-License-Identifier: BSD-2-Clause */
/* The images of a set: one for each path and each set of constraints. */
#pragma once

#include "pmcimage.h"

#include "find.h"

/*
 * Calls `visit` with the path of each tarball root, and of each image, debug
 * file and JIT file that was asked for names. An archive's members are not
 * files of their own, and are left out.
 */
void set_visit_used_files(struct pmcimage_set *set,
    void (*visit)(const char *path));

/* Searches for the file on first use. Returns NULL only if out of memory. */
struct pmcimage *set_image(struct pmcimage_set *set,
    const struct image_request *request);

enum marker {
	MARKER_SIGTRAMP,
	MARKER_EXECVE,
	MARKER_CUT,
	MARKERS
};

/* The image that stands for such a frame. pmcimage_next() does not list it. */
struct pmcimage *set_marker(struct pmcimage_set *set, enum marker marker);

const struct search *set_search(const struct pmcimage_set *set);
