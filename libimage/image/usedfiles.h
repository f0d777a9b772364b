/* The files of this machine that a set's results so far have come from. */
#ifndef LIBIMAGE_IMAGE_USEDFILES_H
#define LIBIMAGE_IMAGE_USEDFILES_H

#include "pmcimage.h"

/*
 * Calls `visit` with the path of each tarball root, and of each image, debug
 * file and JIT file that was asked for names. An archive's members are not
 * files of their own, and are left out.
 */
void set_visit_used_files(struct pmcimage_set *set,
    void (*visit)(const char *path));

#endif
