/* SPDX-License-Identifier: BSD-2-Clause */
/* Packs a part of a log with the images that were found for the whole. */
#pragma once

#include "pmcimage.h"

/*
 * As pmcimage_set_pack() of `whole`, but the archive's log is `extract`, which
 * has some of its records.
 */
int set_pack_extract(struct pmcimage_set *set, const struct pmclog_file *whole,
    const struct pmclog_file *extract, const char *name,
    int (*put)(void *context, const void *bytes, size_t size), void *context,
    const char **failed);
