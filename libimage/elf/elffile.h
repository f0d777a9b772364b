/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An open ELF file: its sections, their bytes and their relocations. libelf
 * reads the headers and tables; the bytes of sections are read directly.
 * Functions that return an int give 0, ENOEXEC for an invalid file, or another
 * errno value.
 */
#pragma once

#include <gelf.h>

#include "libpmclog/support/cursor.h"

#include "blob.h"

struct elf_section {
	const char *name;
	GElf_Shdr header;
	uint64_t vaddr; /* in a relocatable file, as the kernel lays it out */
	bool is_code;
};

/* An executable section, or a segment if the file has no sections. */
struct elf_code {
	uint64_t vaddr, size;
	uint64_t offset;
	bool has_bytes;		     /* a debug file has none */
	struct elf_section *section; /* or NULL */
};

struct elf_file {
	struct pmclog_bytes bytes;
	char *memory;  /* all its bytes, unless it is a file of its own */
	char *mapping; /* the first page of those, if they are mapped */
	Elf *elf;
	GElf_Ehdr header;
	unsigned word_size;
	bool big_endian;
	struct elf_section *sections; /* by index */
	size_t section_count;
	struct elf_code *code; /* by vaddr */
	size_t code_count;
	bool is_damaged; /* something invalid has been skipped */
};

/* Close `file` even after an error. */
int elf_file_open(struct elf_file *file, const struct blob *blob);

/* As elf_file_open(), for `size` bytes at `memory`, which it takes over. */
int elf_file_open_memory(struct elf_file *file, char *memory, size_t size);

void elf_file_close(struct elf_file *file);

/* Gets a program header. Returns false if `index` is past the last. */
bool elf_file_segment(const struct elf_file *file, int index,
    GElf_Phdr *header);

/* These return the first such section that has bytes, or NULL. */
const struct elf_section *elf_file_section(const struct elf_file *file,
    const char *name);
const struct elf_section *elf_file_section_of_type(const struct elf_file *file,
    uint32_t type);

/*
 * Loads `section` for gelf_getsym() and the like. `*table` is NULL if it is
 * damaged. Fails only if out of memory.
 */
bool elf_file_table(struct elf_file *file, const struct elf_section *section,
    Elf_Data **table);

/* The code that contains `vaddr`, or NULL. */
const struct elf_code *elf_file_code_at(const struct elf_file *file,
    uint64_t vaddr);

/* Room for `size` bytes with zeros after them, to free; or NULL. */
void *elf_bytes_new(uint64_t size);

/*
 * Reads `size` bytes at `offset`, and puts zeros after them. The caller frees
 * bytes->at. After an error `bytes` is empty; ENOEXEC also sets is_damaged.
 */
int elf_file_load(struct elf_file *file, uint64_t offset, uint64_t size,
    struct cursor *bytes);

/*
 * As elf_file_load(), for up to `size_max` bytes at `vaddr` and within its
 * segment. ENOENT if no segment has `vaddr`.
 */
int elf_file_load_at(struct elf_file *file, uint64_t vaddr, uint64_t size_max,
    struct cursor *bytes);

/* Whether a section of `packed` bytes may unpack to `size`. */
bool elf_may_expand(uint64_t packed, uint64_t size);

/* As elf_file_load(), for the decompressed contents of `section`. */
int elf_file_contents(struct elf_file *file, const struct elf_section *section,
    struct cursor *bytes);

struct elf_reloc {
	uint64_t offset;
	uint32_t type;
	uint64_t symbol_index;
	GElf_Sym symbol; /* all zero if it has none */
	bool has_addend; /* otherwise the addend is stored at offset */
	uint64_t addend;
};

/* An iterator over a section of relocations. */
struct elf_relocs {
	Elf_Data *entries, *symbols;
	bool have_addends;
	int next;
};

/* A section of another type has none. Fails only if out of memory. */
bool elf_relocs_begin(struct elf_relocs *relocs, struct elf_file *file,
    const struct elf_section *section);
bool elf_relocs_next(struct elf_relocs *relocs, struct elf_reloc *next);

/*
 * Relocates `contents`, the bytes of the debug section `target`, as if the code
 * were at its vaddrs plus `bias`. Fails only if out of memory.
 */
bool elf_relocate(struct elf_file *file, const struct elf_section *target,
    struct cursor contents, uint64_t bias);
