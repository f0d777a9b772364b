/* Warnings about the files that have given names, or have failed to. */
#ifndef COMMAND_WARNINGS_H
#define COMMAND_WARNINGS_H

#include "libimage/profile/sampled_images.h"

/*
 * Call it once the names have been asked for. Being quiet leaves out only what
 * casts no doubt on them.
 */
void warnings_print(const struct sampled_images *sampled,
    struct pmcimage_set *set, bool quiet);

#endif
