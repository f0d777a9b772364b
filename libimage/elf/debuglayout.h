/* The layout of an image, as far as its debug file alone shows it. */
#ifndef LIBIMAGE_ELF_DEBUGLAYOUT_H
#define LIBIMAGE_ELF_DEBUGLAYOUT_H

#include "elffile.h"
#include "elflayout.h"

/*
 * Takes what the program headers of `file`, which has sections of code, have
 * given. Returns 0, ENOMEM, or ENOEXEC if the code cannot be placed for sure.
 */
int debug_layout_complete(const struct elf_file *file,
    struct elf_layout *layout);

#endif
