/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps track of who may read all of this command's inputs, so that no output
 * is readable by anyone else. Only the main thread may call these.
 */
#pragma once

#include <sys/types.h>

#include "pmcimage.h"

/* Adds an input. A pipe or a socket, whose source is unknown, is private. */
void privacy_add_file(const char *path);
void privacy_add_descriptor(int fd);

/* Adds the files that `images` has used so far. It may be NULL. */
void privacy_add_images(struct pmcimage_set *images);

/*
 * The part of `mode` that the inputs allow for the open output `fd`, which is
 * at `name`. That is NULL if another program opened it.
 */
mode_t privacy_limit_mode(int fd, const char *name, mode_t mode);
