/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Images with no file, such as [kernel] and [vdso] on Linux. Their symbols come
 * from the log's notes. Calls that return a bool fail only if out of memory.
 */
#pragma once

#include "libpmclog/wire/note.h"

#include "image.h"

/* The symbols of one such image. A table of them is NULL at first. */
struct noted;

/* Adds the symbol in `note`. */
bool noted_learn(struct noted **table, const struct pmclog_note *note);

/*
 * Returns the symbols of `path`, or NULL. Changes `wanted` to ask for an image
 * with exactly those, so that logs share only equal images.
 */
const struct noted *noted_want(const struct noted *table, const char *path,
    struct image_constraints *wanted);

/* Marks `image` as found, with a copy of the symbols. */
bool noted_give(struct pmcimage *image, const struct noted *noted);

/* Marks `image` as found, with one symbol at vaddr 0: its own path. */
bool noted_make_marker(struct pmcimage *image);

void noted_release(struct noted **table);
