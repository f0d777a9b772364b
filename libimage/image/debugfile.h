/* Finds the separate debug file of an image, by docs/addresses.md's rules. */
#ifndef LIBIMAGE_IMAGE_DEBUGFILE_H
#define LIBIMAGE_IMAGE_DEBUGFILE_H

#include "image.h"
#include "libimage/elf/elffile.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/*
 * Sets the image's debug blob, or else its flaws if files were refused. The
 * caller holds its lock. Fails only when memory runs out.
 */
bool debug_file_seek(struct pmcimage *, const struct elf_file *own);

/*
 * Opens a debug file with its code where the image's own file has it. Returns
 * as elf_file_open(), or EXDEV if their code is laid out differently.
 */
int debug_file_open(struct elf_file *, const struct blob *,
    const struct elf_file *own);

#endif
