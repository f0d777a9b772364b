/* Where the sections of an ELF file lie once it is loaded. */
#ifndef LIBIMAGE_SECTIONS_H
#define LIBIMAGE_SECTIONS_H

#include <gelf.h>
#include <stdbool.h>

struct section {
	uint64_t vaddr, size;
	bool is_code;
};

/*
 * An array by section index, which the caller frees. Returns 0, ENOEXEC or
 * ENOMEM. A relocatable file is laid out from 0 as the kernel's linker does it.
 */
int sections_read(Elf *, struct section **, size_t *count);

#endif
