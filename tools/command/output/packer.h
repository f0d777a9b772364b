/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Compresses an output whose name asks for it. Functions return errno values.
 */
#pragma once

#include "tools/formats/outbuf.h"

/* The length of path without its .gz or the like, or the z of .svgz. */
size_t packer_stem(const char *path);

/*
 * Fails if the suffix of `path`, which may be NULL, names a format that is not
 * written, such as .zip. Returns a sysexits(3) status.
 */
int packer_check_name(const char *path, bool may_be_archive);

/* Puts a compressor between `out` and its file, if `path` has such a suffix. */
int packer_start(struct outbuf *out, const char *path);

/* As packer_start(), but with gzip if `path` is NULL or has no such suffix. */
int packer_start_tar(struct outbuf *out, const char *path);

/* As gzip_tune(), if `out` is compressed with gzip. */
void packer_tune(struct outbuf *out, unsigned jobs, bool is_quick);

/* Ends the compressed data of `out`, if any. Flush it first. */
int packer_finish(struct outbuf *out);
