/*
 * The sources of names in an ELF file. Each reads what it can, marks the file
 * if it meets damage, and fails only when memory runs out.
 */
#ifndef LIBIMAGE_ELF_ELFSOURCES_H
#define LIBIMAGE_ELF_ELFSOURCES_H

#include "elffile.h"
#include "libimage/symtab/symbols.h"

/* The functions of .symtab and .dynsym. */
bool elf_read_symbols(struct elf_file *, struct symbols *);

/* A name@plt for each stub. It needs the ifuncs among the symbols so far. */
bool elf_read_plt(struct elf_file *, struct symbols *);

/* The extents of the functions in .eh_frame, finished. */
bool elf_read_functions(struct elf_file *, struct spans *);

/*
 * The strings of a symbol table, kept with the symbols. None if they are lost.
 */
bool elf_read_strings(struct elf_file *, const struct section *table,
    struct symbols *, struct cursor *strings);

#endif
