/*
 * Images with no file, such as [kernel] and [vdso] on Linux. Their symbols come
 * from the log's notes. Calls that return a bool fail only for want of memory.
 */
#ifndef LIBIMAGE_IMAGE_NOTED_H
#define LIBIMAGE_IMAGE_NOTED_H

#include "libpmclog/wire/note.h"

#include "image.h"

/* The symbols of one such image. A table of them is NULL at first. */
struct noted;

/* Takes a note of a symbol. */
bool noted_learn(struct noted **table, const struct note *note);

/*
 * Gives the symbols of a path, or NULL. It makes wanted ask for an image with
 * just those, so that the logs of a set share no others.
 */
const struct noted *noted_want(const struct noted *table, const char *path,
    struct image_constraints *wanted);

/* Makes the image a found one, with a copy of the symbols. */
bool noted_give(struct pmcimage *image, const struct noted *noted);

/* Makes the image a found one, with one symbol: its own path, at vaddr 0. */
bool noted_make_marker(struct pmcimage *image);

void noted_release(struct noted **table);

#endif
