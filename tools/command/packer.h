/* Compresses an output whose name asks for it. Ints are errno values. */
#ifndef COMMAND_PACKER_H
#define COMMAND_PACKER_H

#include "tools/formats/outbuf.h"

/* The length of path without its .gz or the like, or the z of .svgz. */
size_t packer_stem(const char *path);

/*
 * Fails if `path` promises what the output will not be, as .zip always does.
 * It may be NULL. Returns an exit status.
 */
int packer_check_name(const char *path, bool may_be_archive);

/* Puts a compressor between the text and its file, if path has such an end. */
int packer_start(struct outbuf *out, const char *path);

/* The same, but with gzip if path is NULL or says nothing. */
int packer_start_tar(struct outbuf *out, const char *path);

/* Ends the compressed data of a text that has been flushed, if it has any. */
int packer_finish(struct outbuf *out);

#endif
