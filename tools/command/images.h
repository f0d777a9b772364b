/* SPDX-License-Identifier: BSD-2-Clause */
/* The set of images that -r, -k and the like ask for. */
#pragma once

#include "pmcimage.h"

#include "input.h"

/* Returns a sysexits(3) status. Free `*set` in any case. */
int images_open(struct pmcimage_set **set, const struct options *options);

/* As images_open(), with other names for -r and -k in its messages. */
int images_open_as(struct pmcimage_set **set, const struct options *options,
    const char *root_option, const char *kernel_option);

/* The same with only the roots, for a command that names no addresses. */
int images_open_roots(struct pmcimage_set **set, const struct options *options);

/* Fails if `output` would replace a root. command_main() checks that of -o. */
int images_spare_roots(const struct options *options, const char *output);

/* Whether any option about images or names was given, other than -r. */
bool images_are_asked_for(const struct options *options);

/* Opens the images and `log`, calls `work`, and reports the log's flaws. */
int images_and_input(const char *log, const struct options *options,
    int (*work)(const struct input *, struct pmcimage_set *,
	const struct options *));
