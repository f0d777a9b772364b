/* What an ELF file says of itself: its build, its system and its debug file. */
#ifndef LIBIMAGE_ELF_ELFNOTES_H
#define LIBIMAGE_ELF_ELFNOTES_H

#include <limits.h>

#include "elffile.h"
#include "elflayout.h"

struct elf_notes {
	char build_id[BUILD_ID_MAX + 1]; /* empty if it has none */
	bool for_freebsd;
};

struct debug_link {
	char name[NAME_MAX + 1]; /* with no slash; empty if it has none */
	uint32_t crc;
};

struct elf_notes elf_read_notes(const struct elf_file *);
struct debug_link elf_read_debug_link(const struct elf_file *);

#endif
