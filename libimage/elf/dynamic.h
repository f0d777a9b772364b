/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The tables of the dynamic linker, in a file that has no section headers.
 * libelf reads tables only through those headers.
 */
#pragma once

#include "libpmclog/support/pool.h"

#include "elffile.h"

/* A table that is absent or damaged is empty. */
struct elf_dynamic {
	const struct elf_file *file;
	struct cursor symbols, strings, versions;
	struct cursor plt_relocs;
	bool have_addends;
	uint64_t got; /* the vaddr of the PLT's slots */
};

/* The tables' memory goes into `pool`. Fails only if out of memory. */
bool elf_dynamic_read(struct elf_dynamic *dynamic, struct elf_file *file,
    struct pool *pool);

/* These return false if `index` is past the last. */
bool elf_dynamic_symbol(const struct elf_dynamic *dynamic, uint64_t index,
    GElf_Sym *symbol);
bool elf_dynamic_plt_reloc(const struct elf_dynamic *dynamic, uint64_t index,
    struct elf_reloc *reloc);
