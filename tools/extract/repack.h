/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes an extract of an archive as an archive. */
#pragma once

#include "tools/command/input.h"
#include "tools/formats/records/listing.h"

static inline bool
input_is_archive(const struct input *input)
{
	return (pmclog_file_manifest(input->log, 0) != NULL);
}

/*
 * Packs the records of `extract` into `out`, with the images that they reach
 * and the names of their events. Of the options, --sort and --jobs count.
 * Returns a sysexits(3) status; an error of `out` is left for its output to
 * report.
 */
int repack_extract(struct outbuf *out, const struct input *input,
    const struct extract *extract, const struct options *options);
