/*
 * An ELF file while it is read. libelf gives its headers and tables; the bytes
 * of sections are read directly. Calls that return an int give 0, ENOEXEC for
 * what is not sound, or another errno value.
 */
#ifndef LIBIMAGE_ELF_ELFFILE_H
#define LIBIMAGE_ELF_ELFFILE_H

#include <gelf.h>

#include "libpmclog/support/cursor.h"

#include "blob.h"

struct section {
	const char *name;
	GElf_Shdr header;
	uint64_t vaddr; /* in a relocatable file, as the kernel lays it out */
	bool is_code;
};

/* A section of code, or in a file with no sections a segment. */
struct code {
	uint64_t vaddr, size;
	uint64_t offset;
	bool has_bytes;		 /* a debug file has none */
	struct section *section; /* or NULL */
};

struct elf_file {
	struct pmclog_bytes bytes;
	char *memory;
	Elf *elf;
	GElf_Ehdr header;
	unsigned word_size;
	bool big_endian;
	struct section *sections; /* by index */
	size_t section_count;
	struct code *code; /* by vaddr */
	size_t code_count;
	bool is_damaged; /* something in it has had to be left out */
};

/* Close the file even on an error. */
int elf_file_open(struct elf_file *, const struct blob *);
void elf_file_close(struct elf_file *);

/* False past the last one. */
bool elf_file_segment(const struct elf_file *, int index, GElf_Phdr *);

/* These two give only sections that have bytes, or else NULL. */
const struct section *elf_file_section(const struct elf_file *,
    const char *name);
const struct section *elf_file_section_of_type(const struct elf_file *,
    uint32_t type);

/* A table in the host's form, for the calls of gelf; NULL if it is damaged. */
Elf_Data *elf_file_table(struct elf_file *, const struct section *);

/* The code that holds vaddr, or NULL. */
const struct code *elf_file_code_at(const struct elf_file *, uint64_t vaddr);

/*
 * Gives a cursor on a section's bytes, decompressed. Its start is to be freed,
 * and zeros follow its end. Failure counts as damage.
 */
int elf_file_contents(struct elf_file *, const struct section *,
    struct cursor *);

/* The same for any bytes of the file. */
int elf_file_load(struct elf_file *, uint64_t offset, uint64_t size,
    struct cursor *);

#endif
