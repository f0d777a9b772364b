/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the files that an image's DWARF refers to, by docs/names.md's rules. */
#pragma once

#include "libimage/dwarf/debuginfo.h"

#include "image.h"

/*
 * The finder adds what it finds to image->linked, and records a flaw for what
 * it does not. Its caller holds the image's lock.
 */
struct dwarf_finder linked_file_finder(struct pmcimage *image);

/* Takes over `blob`, and copies `name`. Fails only if out of memory. */
bool linked_file_add(struct pmcimage *image, const char *name,
    struct blob *blob);
