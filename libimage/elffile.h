/* What the rest of the library needs of an ELF file, with no libelf types. */
#ifndef LIBIMAGE_ELFFILE_H
#define LIBIMAGE_ELFFILE_H

#include "pmcimage.h"
#include "symbols.h"

enum linkage {
	LINKED_FIXED,	    /* ET_EXEC */
	LINKED_MOVABLE,	    /* ET_DYN */
	LINKED_RELOCATABLE, /* ET_REL */
};

enum machine {
	MACHINE_OTHER,
	MACHINE_X86,
	MACHINE_POWERPC,
	MACHINE_ARM,
};

struct segment {
	uint64_t start, end; /* vaddrs */
};

struct elf_layout {
	enum linkage linkage;
	enum machine machine;
	unsigned word_size;
	bool big_endian;
	bool for_freebsd;
	uint64_t entry;
	uint64_t lowest;      /* the vaddr of the first loaded segment */
	char *interpreter;    /* or NULL */
	struct segment *code; /* the executable segments */
	size_t code_count;
};

/* Call it before the others. */
bool elf_start(void);

/* These return 0, ENOEXEC for a file that is not sound ELF, or ENOMEM. */
int elf_read_layout(int fd, struct elf_layout *);
int elf_read_symbols(int fd, struct symbols *);

void elf_layout_release(struct elf_layout *);

#endif
