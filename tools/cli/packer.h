/* Compresses an output whose name asks for it. Calls return errno values. */
#ifndef CLI_PACKER_H
#define CLI_PACKER_H

#include "tools/formats/text.h"

/* The length of path without its .gz, .xz, .zst or .bz2. */
size_t packer_stem(const char *path);

/* Puts a compressor between the text and its file, if path has such an end. */
int packer_start(struct text *, const char *path);

/* Puts one there if there is none yet: as for a .txz and the like, or gzip. */
int packer_start_tar(struct text *, const char *path);

/* Ends the compressed data of a text that has been flushed, if it has any. */
int packer_finish(struct text *);

#endif
