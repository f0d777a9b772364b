/* Writes an extract of an archive as an archive. */
#ifndef EXTRACT_REPACK_H
#define EXTRACT_REPACK_H

#include "tools/formats/records/listing.h"

#include "tools/command/input.h"

static inline bool
input_is_archive(const struct input *input)
{
	return (pmclog_file_manifest(input->log, 0) != NULL);
}

/*
 * Packs the records of `extract` into `out`, with the images that they reach
 * and the names of their events. Of the options, --sort and --jobs count.
 * Returns an exit status; an error of `out` is left for its output to report.
 */
int repack_extract(struct outbuf *out, const struct input *input,
    const struct extract *extract, const struct options *options);

#endif
