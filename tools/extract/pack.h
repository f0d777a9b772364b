/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the archive of a log, and says what went into it. */
#pragma once

#include "libimage/profile/sampled_images.h"
#include "pmcimage.h"
#include "tools/command/input.h"
#include "tools/formats/outbuf.h"

struct pack_options {
	const struct input *input;
	struct pmcimage_set *images;
	/* To pack a part of the log: its samples, and their log. Or NULL. */
	const struct selection *selection;
	const struct pmclog_file *extract;
	unsigned jobs;
};

/*
 * Writes a plain tar to `out`, and lists the images in `sampled`. Returns a
 * sysexits(3) status; an error of `out` is left for the caller to report.
 */
int pack_write(struct outbuf *out, struct sampled_images *sampled,
    const struct pack_options *task);

/* Returns a sysexits(3) status. */
int pack_archive(const struct input *input, struct pmcimage_set *images,
    const struct options *options);
