/* Reads section headers, and lays out relocatable modules. */
#include <errno.h>

#include "compat/array.h"

#include "sections.h"

static bool
is_loaded(const GElf_Ehdr *file, const GElf_Shdr *header)
{
	if (header->sh_size == 0 || (header->sh_flags & SHF_ALLOC) == 0)
		return (false);
	switch (header->sh_type) {
	case SHT_PROGBITS:
	case SHT_NOBITS:
	case SHT_INIT_ARRAY:
	case SHT_FINI_ARRAY:
		return (true);
	case SHT_X86_64_UNWIND: /* other machines use the number otherwise */
		return (file->e_machine == EM_X86_64);
	default:
		return (false);
	}
}

int
sections_read(Elf *elf, struct section **sections, size_t *count)
{
	uint64_t next = 0;
	GElf_Ehdr file;
	GElf_Shdr header;

	*sections = NULL;
	if (gelf_getehdr(elf, &file) == NULL || elf_getshdrnum(elf, count) != 0)
		return (ENOEXEC);
	if ((*sections = array_new(*count, sizeof(**sections))) == NULL)
		return (ENOMEM);
	for (size_t i = 1; i < *count; i++) {
		uint64_t vaddr, mask;

		if (gelf_getshdr(elf_getscn(elf, i), &header) == NULL)
			return (ENOEXEC);
		if (!is_loaded(&file, &header))
			continue;
		mask = header.sh_addralign > 0 ? header.sh_addralign - 1 : 0;
		vaddr = file.e_type == ET_REL ? (next + mask) & ~mask :
						header.sh_addr;
		(*sections)[i] = (struct section){ vaddr, header.sh_size,
			(header.sh_flags & SHF_EXECINSTR) != 0 };
		next = vaddr + header.sh_size;
	}
	return (0);
}
