/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Writes gzip on several threads, which libarchive cannot. The bytes do not
 * depend on their number.
 */
#pragma once

#include "tools/formats/outbuf.h"

struct gzip;

/* Compresses to `fd`, on one thread until it is tuned. NULL means no memory. */
struct gzip *gzip_new(int fd);

/* `jobs` is as for parallel_for(). `is_quick` gives up some size for time. */
void gzip_tune(struct gzip *gzip, unsigned jobs, bool is_quick);

/* As write(2), for the `write` of an outbuf. */
ssize_t gzip_write(void *gzip, const void *bytes, size_t size);

/* Ends the data, and frees `gzip`. Returns 0 or an errno value. */
int gzip_finish(struct gzip *gzip);
