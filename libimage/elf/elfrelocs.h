/* Relocations, with or without addends. */
#ifndef LIBIMAGE_ELF_ELFRELOCS_H
#define LIBIMAGE_ELF_ELFRELOCS_H

#include "elffile.h"

struct relocation {
	uint64_t offset;
	uint32_t type;
	GElf_Sym symbol; /* all zero if it has none */
	bool has_addend; /* or else that lies at the offset */
	uint64_t addend;
};

struct relocations {
	Elf_Data *entries, *symbols;
	bool have_addends;
	int next;
};

/* Starts on any section; one of another type has none. */
struct relocations relocations_of(struct elf_file *, const struct section *);
bool relocations_next(struct relocations *, struct relocation *);

/*
 * Applies a relocatable file's relocations to the contents of a debug section,
 * with its code at its vaddrs plus bias.
 */
void elf_relocate(struct elf_file *, const struct section *,
    struct cursor contents, uint64_t bias);

#endif
