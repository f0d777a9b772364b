/* SPDX-License-Identifier: BSD-2-Clause */
/* Warnings about the files that names came from, or should have. */
#pragma once

#include "libimage/profile/sampled_images.h"

/*
 * Call it after all names were looked up. `quiet` omits only what casts no
 * doubt on them.
 */
void warnings_print(const struct sampled_images *sampled,
    struct pmcimage_set *set, bool quiet);
