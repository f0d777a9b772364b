/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The sources of symbols in an ELF file; declare a new one here, and see
 * symtab/symbols.h for how it is called. Each reads what it can, sets
 * file->is_damaged if it skips something invalid, and fails only if out of
 * memory.
 */
#pragma once

#include "libimage/symtab/symbols.h"

#include "elffile.h"

/* Adds the functions of .symtab and .dynsym, or of the dynamic segment. */
bool elf_read_symbols(struct elf_file *file, struct symbols *symbols);

/* Adds the functions of .gnu_debugdata. */
bool elf_read_minidebug(struct elf_file *file, struct symbols *symbols);

/*
 * Adds name@plt for each stub, and its section's name for the rest of a PLT.
 * `symbols` must already have the ifuncs.
 */
bool elf_read_plt(struct elf_file *file, struct symbols *symbols);

/* The item of a function's span if it is a signal trampoline. */
#define FUNCTION_IS_SIGNAL_FRAME 1

/* Adds the range of each function in .eh_frame, and finishes `functions`. */
bool elf_read_eh_frame(struct elf_file *file, struct spans *functions);

/*
 * Loads the strings of the symbol table `table` into the pool of `symbols`.
 * `strings` is empty if they are damaged.
 */
bool elf_read_strings(struct elf_file *file, const struct elf_section *table,
    struct symbols *symbols, struct cursor *strings);
